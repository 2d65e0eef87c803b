package timeline

import (
	"bytes"
	"encoding/json"
	"iter"
	"time"
)

// chunkRows keeps a chunk small enough to grow cheaply.
const chunkRows = 1 << 15

// Requests holds requests in order, in about 10 bytes each. Its zero value is empty.
type Requests struct {
	forms   []*Request
	numbers map[Request]int
	parsed  map[string]*Request
	chunks  []chunk
	count   int
}

// chunk is either a file's block, or requests that were added one by one. Those have times in
// nanoseconds, and number their forms as Requests does.
type chunk struct {
	columns
	// blockForms is nil unless it is a block.
	blockForms []*Request
}

// RequestsOf holds a list.
func RequestsOf(list ...Request) (requests Requests) {
	for _, request := range list {
		requests.Add(request)
	}
	return requests
}

// Add adds a request, with its times as they are.
func (r *Requests) Add(request Request) {
	form, measures := request.split()
	if n := len(r.chunks); n == 0 || r.chunks[n-1].rows == chunkRows || r.chunks[n-1].blockForms != nil {
		r.chunks = append(r.chunks, chunk{})
	}
	r.chunks[len(r.chunks)-1].add(r.number(form), measures, time.Nanosecond)
	r.count++
}

func (r *Requests) number(form Request) int {
	number, known := r.numbers[form]
	if !known {
		if r.numbers == nil {
			r.numbers = map[Request]int{}
		}
		number, r.forms = len(r.forms), append(r.forms, new(form))
		r.numbers[form] = number
	}
	return number
}

// addBlock adds a Packer's block, and keeps no part of its bytes.
func (r *Requests) addBlock(block []byte) error {
	c, err := splitColumns(block)
	if err != nil {
		return err
	}
	forms := []*Request{}
	for line := range bytes.Lines(c.data[formsColumn]) {
		form, err := r.parse(line)
		if err != nil {
			return err
		}
		forms = append(forms, form)
	}
	if err := c.each(len(forms), time.Microsecond, func(int, Measures) bool { c.rows++; return true }); err != nil {
		return err
	}
	c.data[formsColumn] = nil
	for i := range c.data {
		c.data[i] = bytes.Clone(c.data[i])
	}
	r.chunks, r.count = append(r.chunks, chunk{c, forms}), r.count+c.rows
	return nil
}

// parse reads each form once, though most come again in every block.
func (r *Requests) parse(line []byte) (*Request, error) {
	if form := r.parsed[string(line)]; form != nil {
		return form, nil
	}
	var form Request
	if err := json.Unmarshal(line, &form); err != nil {
		return nil, err
	}
	if r.parsed == nil {
		r.parsed = map[string]*Request{}
	}
	r.parsed[string(line)] = new(form.With(Measures{}))
	return r.parsed[string(line)], nil
}

// Len is the number of requests.
func (r *Requests) Len() int {
	return r.count
}

// All yields each request.
func (r *Requests) All() iter.Seq[Request] {
	return func(yield func(Request) bool) {
		for form, measures := range r.Split() {
			if !yield(form.With(measures)) {
				return
			}
		}
	}
}

// Split yields each request as its measures and the rest. Many share that rest, which must not be changed.
func (r *Requests) Split() iter.Seq2[*Request, Measures] {
	return func(yield func(*Request, Measures) bool) {
		more := true
		for i := 0; more && i < len(r.chunks); i++ {
			forms, unit := r.forms, time.Nanosecond
			if r.chunks[i].blockForms != nil {
				forms, unit = r.chunks[i].blockForms, time.Microsecond
			}
			// Its rows were checked as they came.
			_ = r.chunks[i].each(len(forms), unit, func(form int, m Measures) bool {
				more = yield(forms[form], m)
				return more
			})
		}
	}
}
