package protocol

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net"
	"testing"

	"pgregory.net/rapid"

	"lastcall/timeline"
)

// pieces is a connection that gives its text in reads of the given size, and then ends.
type pieces struct {
	net.Conn
	text []byte
	size int
}

func (p *pieces) Read(into []byte) (int, error) {
	if len(p.text) == 0 {
		return 0, io.EOF
	}
	n := copy(into, p.text[:min(p.size, len(p.text))])
	p.text = p.text[n:]
	return n, nil
}

func parse(text []byte, size int) (record timeline.Request, kept []byte) {
	w := newWire(&pieces{text: text, size: size})
	answer := newHTTP1Answer(w)
	defer answer.release()
	body := download{keeper: &w.keeper}
	err := answer.readHead(&record)
	if err == nil {
		err = answer.readBody(&body)
	}
	w.settle(&record, err, 0)
	return record, body.kept
}

func drawAnswer(t *rapid.T) (text []byte, status int, body []byte) {
	status = rapid.SampledFrom([]int{200, 201, 404, 503}).Draw(t, "status")
	chunks := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 1, 40), 0, 4).Draw(t, "chunks")
	body = bytes.Join(chunks, nil)
	if rapid.Bool().Draw(t, "interim") {
		text = []byte("HTTP/1.1 100 Continue\r\n\r\n")
	}
	text = fmt.Appendf(text, "HTTP/1.1 %d Text\r\nNote: %s\r\n", status, rapid.StringMatching(`[ -~]{0,30}`).Draw(t, "note"))
	if !rapid.Bool().Draw(t, "chunked") {
		return fmt.Appendf(text, "content-length: %d\r\n\r\n%s", len(body), body), status, body
	}
	text = append(text, "Transfer-Encoding: chunked\r\n\r\n"...)
	for _, chunk := range chunks {
		text = fmt.Appendf(text, "%x%s\r\n%s\r\n", len(chunk), rapid.SampledFrom([]string{"", ";a=b"}).Draw(t, "extension"), chunk)
	}
	return fmt.Appendf(text, "0\r\n%s\r\n", rapid.SampledFrom([]string{"", "Sum: 1\r\n"}).Draw(t, "trailer")), status, body
}

func TestAnAnswerIsWholeOnlyWithItsLastByte(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		expectEqual(t, "error", seed.Set("1"), nil)
	}
	rapid.Check(t, func(t *rapid.T) {
		text, status, body := drawAnswer(t)
		size := rapid.IntRange(1, len(text)).Draw(t, "read size")
		if got, kept := parse(text, size); got.Outcome != timeline.OK || got.Status != status || !bytes.Equal(kept, body) {
			t.Fatalf("%q gave %+v and %q", text, got, kept)
		}
		for end := 1; end < len(text); end++ {
			if got, _ := parse(text[:end], size); got.Outcome != timeline.Truncated {
				t.Fatalf("%q gave %+v", text[:end], got)
			}
		}
	})
}
