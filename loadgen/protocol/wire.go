package protocol

import (
	"crypto/tls"
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"lastcall/timeline"
)

var errUnasked = errors.New("the server sent something unasked")

// wire is the byte stream that every protocol runs over, with TLS or without.
type wire struct {
	socket socket
	stream net.Conn
	tls    *tls.Conn
	// readErr is kept because parsers blur the difference between a reset, an end and bad syntax.
	readErr error
	keeper  keeper
}

func newWire(conn net.Conn) *wire {
	w := &wire{}
	w.socket.init(conn)
	w.stream = &w.socket
	return w
}

// begin sets the deadline, and makes the TLS handshake if one is owed.
func (w *wire) begin(config *tls.Config, deadline time.Time) error {
	if err := w.socket.SetDeadline(deadline); err != nil || config == nil || w.tls != nil {
		return err
	}
	w.tls = tls.Client(&w.socket, config)
	w.stream = w.tls
	err := w.tls.Handshake()
	if notTLS, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return foreign(notTLS.RecordHeader[:], "TLS")
	}
	return err
}

func (w *wire) Read(p []byte) (int, error) {
	if w.readErr != nil {
		return 0, w.readErr
	}
	n, err := w.stream.Read(p)
	w.readErr = err
	return n, err
}

func (w *wire) Write(p []byte) (int, error) {
	return w.stream.Write(p)
}

// Close sends no TLS close_notify, as that could block.
func (w *wire) Close() {
	_ = w.socket.Close()
}

// quiet reports whether the connection is open and the server has sent nothing unasked.
func (w *wire) quiet() bool {
	if w.readErr != nil {
		return false
	}
	if w.tls == nil {
		pending, err := w.socket.peek()
		return !pending && err == nil
	}
	// Only TLS can tell a session ticket from a close_notify, and it may hold either in its buffer.
	return w.poll(func() error {
		if n, err := w.Read(make([]byte, 1)); n == 0 {
			return err
		}
		return errUnasked
	})
}

// poll calls read for as long as that needs no waiting, and reports whether all went well.
func (w *wire) poll(read func() error) bool {
	w.socket.polling = true
	err := w.readUntil(time.Time{}, read)
	w.socket.polling = false
	return errors.Is(err, os.ErrDeadlineExceeded)
}

// readUntil calls read until it fails, as it will at the deadline. Reading can go on after that.
func (w *wire) readUntil(deadline time.Time, read func() error) error {
	_ = w.socket.SetReadDeadline(deadline) // if it fails, so does the read
	for {
		if err := read(); err != nil {
			if errors.Is(w.readErr, os.ErrDeadlineExceeded) {
				w.readErr = nil
			}
			return err
		}
	}
}

// interruptWrites makes a write that is waiting fail.
func (w *wire) interruptWrites() {
	_ = w.socket.SetWriteDeadline(time.Unix(1, 0))
}

// settle sets the outcome of a call that ended with err. writtenSince counts the bytes that we sent
// after the request, such as HTTP/2 acknowledgements, whose fate says nothing of the request's.
func (w *wire) settle(record *timeline.Request, err error, writtenSince int64) {
	if isEOF(err) {
		// A reset can hide behind a TLS close_notify.
		if _, peeked := w.socket.peek(); w.socket.wasReset.Load() || errors.Is(peeked, syscall.ECONNRESET) {
			err = syscall.ECONNRESET
		}
	}
	record.Outcome, record.Detail = Classify(err)
	w.keeper.release(record)
	if record.Outcome != timeline.Closed && record.Outcome != timeline.Reset {
		return
	}
	if _, said := errors.AsType[*failure](err); said {
		return // the server said so in its protocol, so it had read the request
	}
	switch {
	case !record.Answered:
		record.Unread = record.Outcome == timeline.Reset && writtenSince == 0 || w.socket.unacknowledged() > writtenSince
	case record.Outcome == timeline.Closed:
		record.Outcome, record.Detail = timeline.Truncated, "closed part-way through the answer"
	}
}
