package timeline

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// A block of requests is these columns, each after its length. Numbers are signed varints.
const (
	// formsColumn has a JSON line for each form: a request without its Measures.
	formsColumn = iota
	// The rest have a number for each request. Times are in microseconds.
	formColumn  // its line in formsColumn, from 0
	dueColumn   // Due, less that of the request before
	sentColumn  // Sent less Due
	endColumn   // End less Sent
	bytesColumn // Bytes
	columnCount
)

var errBadBlock = errors.New("a block of requests is malformed")

// Measures is the part of a Request that differs from one to the next.
type Measures struct {
	Due, Sent, End time.Duration
	Bytes          int64
}

func (r Request) split() (form Request, m Measures) {
	return r.With(Measures{}), Measures{r.Due, r.Sent, r.End, r.Bytes}
}

// With gives the request with other measures.
func (r Request) With(m Measures) Request {
	r.Due, r.Sent, r.End, r.Bytes = m.Due, m.Sent, m.End, m.Bytes
	return r
}

// columns holds rows, each the number of a form and some measures, with times in some unit.
type columns struct {
	data    [columnCount][]byte
	rows    int
	lastDue time.Duration
}

func (c *columns) add(form int, m Measures, unit time.Duration) {
	due, sent, end := m.Due/unit, m.Sent/unit, m.End/unit
	for i, n := range [...]int64{int64(form), int64(due - c.lastDue), int64(sent - due), int64(end - sent), m.Bytes} {
		c.data[formColumn+i] = binary.AppendVarint(c.data[formColumn+i], n)
	}
	c.rows, c.lastDue = c.rows+1, due
}

// each yields the rows until told to stop. It fails at the first that is not whole, or names no form.
func (c *columns) each(forms int, unit time.Duration, yield func(form int, m Measures) bool) error {
	rest, due := c.data, time.Duration(0)
	for len(rest[formColumn]) > 0 {
		var row [columnCount]int64
		for i := formColumn; i < columnCount; i++ {
			n, size := binary.Varint(rest[i])
			if size <= 0 {
				return errBadBlock
			}
			row[i], rest[i] = n, rest[i][size:]
		}
		if row[formColumn] < 0 || row[formColumn] >= int64(forms) {
			return errBadBlock
		}
		due += time.Duration(row[dueColumn]) * unit
		sent := due + time.Duration(row[sentColumn])*unit
		if !yield(int(row[formColumn]), Measures{due, sent, sent + time.Duration(row[endColumn])*unit, row[bytesColumn]}) {
			return nil
		}
	}
	for _, column := range rest[formColumn:] {
		if len(column) > 0 {
			return errBadBlock
		}
	}
	return nil
}

// Packer packs requests into blocks, with their times cut to whole microseconds. Its zero value is
// ready. It is not safe for concurrent use.
type Packer struct {
	columns
	forms map[Request]int
}

// Add packs a request, and keeps no pointer to it.
func (p *Packer) Add(request *Request) {
	form, measures := request.split()
	number, known := p.forms[form]
	if !known {
		if p.forms == nil {
			p.forms = map[Request]int{}
		}
		number = len(p.forms)
		p.forms[form] = number
		line, _ := json.Marshal(form) // it has only strings, integers and booleans
		p.data[formsColumn] = append(append(p.data[formsColumn], line...), '\n')
	}
	p.add(number, measures, time.Microsecond)
}

// Len is the number of requests added since the last block.
func (p *Packer) Len() int {
	return p.rows
}

func (p *Packer) size() (n int) {
	for _, column := range p.data {
		n += len(column)
	}
	return n
}

// Block gives the requests added since the last block, or nil if there are none. A block stands
// alone, and is neither compressed nor checksummed.
func (p *Packer) Block() []byte {
	if p.rows == 0 {
		return nil
	}
	block := make([]byte, 0, p.size()+columnCount*binary.MaxVarintLen32)
	for i, column := range p.data {
		block = append(binary.AppendVarint(block, int64(len(column))), column...)
		p.data[i] = column[:0]
	}
	p.rows, p.lastDue = 0, 0
	clear(p.forms)
	return block
}

// Unpack gives the requests in a Packer's block, in the order that they were added.
func Unpack(block []byte) ([]Request, error) {
	if len(block) == 0 {
		return nil, nil
	}
	var all Requests
	if err := all.addBlock(block); err != nil {
		return nil, err
	}
	return slices.AppendSeq(make([]Request, 0, all.Len()), all.All()), nil
}

func splitColumns(block []byte) (c columns, err error) {
	for i := range c.data {
		length, size := binary.Varint(block)
		if size <= 0 || length < 0 || length > int64(len(block)-size) {
			return c, errBadBlock
		}
		end := size + int(length)
		c.data[i], block = block[size:end:end], block[end:]
	}
	if len(block) > 0 {
		return c, errBadBlock
	}
	return c, nil
}
