package protocol

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/net/http2"

	"lastcall/timeline"
)

// http2Stream is one call on an HTTP/2 connection.
type http2Stream struct {
	session *http2Session
	link    *link
	call    Call
	record  *timeline.Request
	id      uint32

	sending *upload
	// sendsMore says that the request leaves our side of the stream open.
	sendsMore bool
	// writtenUpTo is the socket's count of bytes written, as of the request's latest.
	writtenUpTo atomic.Int64

	status      int
	fields      fields
	hasTrailers bool
	body        download
	// room is what is left of the window that the server sends into.
	room int64
	// pinged says that the server has answered a PING that followed the request.
	pinged   bool
	ended    bool
	wasReset bool
	// left says that we closed the stream before the server had ended it.
	left     bool
	released bool
}

// newStream must be followed by start and release.
func (s *http2Session) newStream(l *link, call Call, record *timeline.Request) *http2Stream {
	st := &http2Stream{session: s, link: l, call: call, record: record, id: 1, room: initialWindow}
	st.body = newDownload(s.wire, l, call.Deadline)
	if s.stream != nil {
		st.id = s.stream.id + 2
	}
	s.stream = st
	return st
}

func (st *http2Stream) hasHead() bool {
	return st.status != 0
}

func (st *http2Stream) hasEnded() bool {
	return st.ended
}

func (st *http2Stream) await(condition func() bool) error {
	for !condition() {
		if err := st.session.readFrame(); err != nil {
			return err
		}
	}
	return nil
}

// hold keeps the stream open, and sends message again and again unless it is nil.
// GOAWAY does not end it: a stream that the server has accepted may still complete (RFC 9113, section 6.8).
func (st *http2Stream) hold(message []byte) error {
	s := st.session
	stream := openStream{wire: s.wire, body: &st.body, leave: st.leave, read: func() error {
		if st.ended {
			return errEnded
		}
		return s.readFrame()
	}}
	if message != nil {
		stream.repeat = func() {
			if !st.sending.running() {
				st.upload(message, false)
			}
		}
	}
	return stream.hold(st.call.Hold, st.record)
}

// leave ends our side of the stream if it is open, and cancels the stream if that does not end it.
func (st *http2Stream) leave() {
	s := st.session
	st.left = !st.ended
	if st.sendsMore && st.left {
		giveUp := time.Now().Add(closeWait)
		// Ending our side in the middle of a message would be an error.
		for st.sending.running() && time.Now().Before(giveUp) && st.readUntilEnd(time.Now().Add(paceTick)) {
		}
		if !st.sending.running() && !st.ended {
			s.tell(func(out *http2.Framer) error { return out.WriteData(st.id, true, nil) })
			st.readUntilEnd(giveUp)
		}
	}
	st.stopSending()
	_ = s.socket.SetWriteDeadline(time.Now().Add(closeWait))
	if !st.ended && !st.wasReset {
		s.tell(func(out *http2.Framer) error { return out.WriteRSTStream(st.id, http2.ErrCodeCancel) })
	}
	s.tell(func(out *http2.Framer) error { return out.WriteGoAway(0, http2.ErrCodeNo, nil) })
}

// readUntilEnd reports whether the stream is still open at the deadline.
func (st *http2Stream) readUntilEnd(deadline time.Time) bool {
	return errors.Is(st.session.readUntil(deadline, func() error {
		if st.ended {
			return errEnded
		}
		return st.session.readFrame()
	}), os.ErrDeadlineExceeded)
}

// stopSending reports whether all had been sent.
func (st *http2Stream) stopSending() bool {
	st.session.window.close()
	sentAll := st.sending.finish()
	st.sending = nil
	return sentAll
}

// release ends the call. The session is fit for another only if both sides ended the stream.
func (st *http2Stream) release() {
	if sentAll := st.stopSending(); !sentAll || !st.ended {
		st.session.spent = true
	}
	st.record.Bytes, st.released = st.body.size, true
	st.body.kept = nil
}
