// Package importer turns the results of other load tools into the recording's requests. It keeps no
// query, header, body or error text, as any of them may hold a secret.
package importer

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// maxResult bounds one result, with the body that vegeta keeps in it.
	maxResult = 16 << 20
	// maxTime is beyond the end of any run.
	maxTime = 30 * 24 * time.Hour
)

var (
	errCutShort = errors.New("it is cut short")
	errTooLarge = fmt.Errorf("it is larger than %d MiB (for vegeta, pass -max-body=0)", maxResult>>20)
)

// Options say how results are read.
type Options struct {
	Format scenarios.ResultFormat
	// Zero is the moment that the recording counts from, on the tool's clock.
	Zero time.Time
	// Status lists good statuses. Empty leaves that to the tool.
	Status []int
}

// result is one request as a tool tells of it.
type result struct {
	sent        time.Time
	took        time.Duration
	method, url string
	// status is that of a whole answer, and good is what the tool thought of it.
	status int
	good   bool
	bytes  int64
	// failure says why there was no whole answer.
	failure failure
}

// A decoder gives the next request, or nil for an entry that is none. It ends with io.EOF.
type decoder func() (*result, error)

var formats = map[scenarios.ResultFormat]func(*source, *bufio.Reader) decoder{
	scenarios.Vegeta: decodeVegeta,
	scenarios.K6:     decodeK6,
}

// Read calls each with every request as soon as it has been read. An error means that results are missing.
func Read(in io.Reader, options Options, each func(timeline.Request)) error {
	open, known := formats[options.Format]
	if !known {
		return fmt.Errorf("unknown format %q", options.Format)
	}
	from := &source{in: in}
	buffered := bufio.NewReader(from)
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	next := open(from, buffered)
	for n := 1; ; n++ {
		from.taken = 0
		r, err := next()
		switch {
		case errors.Is(err, io.EOF) && from.failure == nil:
			return nil
		case err != nil:
			return fmt.Errorf("entry %d of the results cannot be read: %w", n, from.explain(err, options.Format))
		case r == nil:
			continue
		}
		sent := r.sent.Sub(options.Zero)
		if sent < 0 || sent > maxTime || r.took < 0 || r.took > maxTime {
			return fmt.Errorf("entry %d of the results has no time within this run", n)
		}
		each(r.request(sent, options.Status))
	}
}

func (r *result) request(sent time.Duration, good []int) timeline.Request {
	request := timeline.Request{Conn: timeline.Imported, Due: sent, Sent: sent, End: sent + r.took, Status: r.status, Bytes: r.bytes}
	f := r.failure
	if r.status != 0 {
		f = failure{timeline.BadStatus, fmt.Sprintf("status %d", r.status), true}
		if len(good) == 0 && r.good || slices.Contains(good, r.status) {
			f.outcome = timeline.OK
		}
	}
	request.Outcome, request.Connected, request.Answered = f.outcome, f.connected, r.status != 0 || f.outcome == timeline.Truncated
	if f.outcome != timeline.OK {
		request.Detail = f.detail + label(r.method, r.url)
	}
	return request
}
