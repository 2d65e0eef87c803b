package protocol

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/valyala/fasthttp"

	"lastcall/timeline"
)

const (
	http1Prefix = "HTTP/"
	// readBuffer is small because every request in flight holds one. It doubles for a larger head, up to maxHead.
	readBuffer = 16 << 10
	maxHead    = 1 << 20
	// chunkedLength is fasthttp's content length for a chunked body.
	chunkedLength = -1
)

var (
	// fasthttp's own message quotes the headers.
	errBadHead  = &failure{timeline.Garbled, "the answer's headers are not valid HTTP/1.1"}
	errBadChunk = &failure{timeline.Garbled, "the answer's chunked encoding is malformed"}
)

// http1Answer parses one answer. It is pooled, so that an idle connection holds no buffer.
type http1Answer struct {
	wire         *wire
	pooled       *bufio.Reader
	reader       *bufio.Reader
	header       fasthttp.ResponseHeader
	endedByClose bool
}

var http1Answers = sync.Pool{New: func() any {
	a := &http1Answer{pooled: bufio.NewReaderSize(nil, readBuffer)}
	a.header.SetNoDefaultContentType(true)
	return a
}}

func newHTTP1Answer(w *wire) *http1Answer {
	a := http1Answers.Get().(*http1Answer)
	a.pooled.Reset(w)
	a.wire, a.reader, a.endedByClose = w, a.pooled, false
	return a
}

func (a *http1Answer) release() {
	a.pooled.Reset(nil)
	a.wire, a.reader = nil, nil
	http1Answers.Put(a)
}

// readHead reads up to the end of the final answer's headers, passing over interim ones.
func (a *http1Answer) readHead(record *timeline.Request) error {
	for {
		if _, err := a.reader.Peek(1); err != nil {
			return err
		}
		record.Answered = true
		start, _ := a.reader.Peek(min(a.reader.Buffered(), len(http1Prefix)))
		if !strings.HasPrefix(http1Prefix, string(start)) && start[0] != '\r' && start[0] != '\n' {
			return foreign(start, "HTTP/1.1")
		}
		if err := a.parseHead(); err != nil {
			return err
		}
		if status := a.header.StatusCode(); status < http.StatusContinue {
			return errBadHead
		} else if status >= http.StatusOK || status == http.StatusSwitchingProtocols {
			record.Status, record.LastOnConn = status, a.header.ConnectionClose()
			return nil
		}
	}
}

func (a *http1Answer) parseHead() error {
	err := a.header.Read(a.reader)
	if err == nil {
		return nil
	}
	if size := a.reader.Size(); a.reader.Buffered() == size && size < maxHead {
		a.reader = bufio.NewReaderSize(a.reader, 2*size)
		return a.parseHead()
	}
	if a.wire.readErr != nil {
		return a.wire.readErr
	}
	return errBadHead
}

func (a *http1Answer) hasBody(method string) bool {
	status := a.header.StatusCode()
	return method != http.MethodHead && status >= http.StatusOK && status != http.StatusNoContent && status != http.StatusNotModified
}

// hasSurplus reports whether more came than the answer, which the next call would take for its own.
func (a *http1Answer) hasSurplus() bool {
	return a.reader.Buffered() > 0
}

func (a *http1Answer) readBody(body *download) error {
	length := a.header.ContentLength()
	if length >= 0 {
		return a.readExactly(int64(length), body)
	}
	if length == chunkedLength {
		return a.readChunks(body)
	}
	a.endedByClose = true
	if err := a.readExactly(math.MaxInt64, body); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (a *http1Answer) readExactly(n int64, body *download) error {
	for n > 0 {
		if _, err := a.reader.Peek(1); err != nil {
			return err
		}
		piece, _ := a.reader.Peek(int(min(n, int64(min(a.reader.Buffered(), body.piece())))))
		if err := body.take(piece); err != nil {
			return err
		}
		_, _ = a.reader.Discard(len(piece))
		n -= int64(len(piece))
	}
	return nil
}

func (a *http1Answer) readChunks(body *download) error {
	for {
		line, err := a.readLine()
		if err != nil {
			return err
		}
		digits, _, _ := bytes.Cut(line, []byte(";"))
		size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 63)
		if err != nil {
			return errBadChunk
		}
		if size == 0 {
			return a.skipTrailers()
		}
		if err := a.readExactly(int64(size), body); err != nil {
			return err
		}
		if line, err = a.readLine(); err != nil {
			return err
		} else if len(line) > 0 {
			return errBadChunk
		}
	}
}

func (a *http1Answer) skipTrailers() error {
	for {
		if line, err := a.readLine(); err != nil || len(line) == 0 {
			return err
		}
	}
}

func (a *http1Answer) readLine() ([]byte, error) {
	line, err := a.reader.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return nil, errBadChunk
	}
	return bytes.TrimRight(line, "\r\n"), err
}
