package protocol

import (
	"errors"
	"os"
	"time"

	"lastcall/timeline"
)

const (
	// repeatEvery is how often a stream that the client writes to gets its message again.
	repeatEvery = 250 * time.Millisecond
	// closeWait is how long the server has to answer our close.
	closeWait = time.Second
)

// errEnded is the server's orderly end of a stream.
var errEnded = errors.New("the server ended the stream")

// openStream is a stream that the server has accepted.
type openStream struct {
	wire *wire
	body *download
	// read takes in what comes next. Where repeat is set, it must be able to go on after a timeout.
	read func() error
	// repeat, if set, sends the client's message.
	repeat func()
	// leave, if set, closes the stream in good order.
	leave func()
}

// hold keeps the stream for the given time or, with zero, until the server ends it. It returns nil
// for an orderly end by either side.
func (s openStream) hold(span time.Duration, record *timeline.Request) error {
	var leaveAt time.Time
	if span > 0 {
		leaveAt = time.Now().Add(span)
	}
	s.body.deadline = leaveAt
	_ = s.wire.socket.SetWriteDeadline(time.Time{})
	if span > 0 {
		_ = s.wire.socket.SetWriteDeadline(leaveAt.Add(closeWait))
	}
	for {
		wake := leaveAt
		if next := time.Now().Add(repeatEvery); s.repeat != nil && (span == 0 || next.Before(wake)) {
			wake = next
		}
		err := s.wire.readUntil(wake, s.read)
		switch {
		case errors.Is(err, errEnded):
			record.LastOnConn = true
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return cut(err)
		case span == 0 || time.Now().Before(leaveAt):
			s.repeat()
			continue
		}
		if s.leave != nil {
			s.body.rate = 0
			_ = s.wire.socket.SetWriteDeadline(time.Now().Add(closeWait))
			s.leave()
		}
		return nil
	}
}

// cut is the failure of an open stream that ended with err.
func cut(err error) error {
	outcome, detail := Classify(err)
	switch outcome {
	case timeline.Abandoned, timeline.Unsent, timeline.NotStarted:
		return err
	case timeline.Closed:
		detail = "closed with no orderly end of the stream"
	}
	return &failure{timeline.StreamCut, detail}
}

// streamed judges what a stream carried. One that the server ended before it had sent anything, as
// it may when it stops, has nothing to judge.
func (c *check) streamed(headers headerSource, body []byte, call Call, record *timeline.Request) error {
	if record.LastOnConn && len(body) == 0 && len(c.captures) == 0 {
		return nil
	}
	return c.content(headers, body, call.Values)
}
