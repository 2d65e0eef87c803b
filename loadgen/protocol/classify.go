package protocol

import (
	"context"
	"errors"
	"io"
	"net"
	"syscall"

	"lastcall/timeline"
)

// failure is an error whose outcome is already known. Its detail holds nothing that the server sent.
type failure struct {
	outcome timeline.Outcome
	detail  string
}

func (f *failure) Error() string {
	return f.detail
}

var errnoOutcomes = map[syscall.Errno]timeline.Outcome{
	syscall.ECONNREFUSED:  timeline.Refused,
	syscall.EHOSTUNREACH:  timeline.Unreachable,
	syscall.ENETUNREACH:   timeline.Unreachable,
	syscall.EHOSTDOWN:     timeline.Unreachable,
	syscall.ENETDOWN:      timeline.Unreachable,
	syscall.ECONNRESET:    timeline.Reset,
	syscall.ECONNABORTED:  timeline.Reset,
	syscall.EPIPE:         timeline.Reset,
	syscall.ENOTCONN:      timeline.Reset,
	syscall.ETIMEDOUT:     timeline.Timeout,
	syscall.EMFILE:        timeline.Unsent,
	syscall.ENFILE:        timeline.Unsent,
	syscall.ENOBUFS:       timeline.Unsent,
	syscall.ENOMEM:        timeline.Unsent,
	syscall.EADDRNOTAVAIL: timeline.Unsent,
	syscall.EADDRINUSE:    timeline.Unsent,
}

// Classify gives the outcome and detail for an error from a dial, a read or a write. The detail has
// no addresses, so that like failures can be counted together.
func Classify(err error) (timeline.Outcome, string) {
	if err == nil {
		return timeline.OK, ""
	}
	if known, ok := errors.AsType[*failure](err); ok {
		return known.outcome, known.detail
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok && errnoOutcomes[errno] != "" {
		return errnoOutcomes[errno], errno.Error()
	}
	if errors.Is(err, net.ErrClosed) || errors.Is(err, context.Canceled) {
		return timeline.Abandoned, "still running when the run ended"
	}
	if isEOF(err) {
		return timeline.Closed, "closed before the answer began"
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return timeline.Unreachable, "the name did not resolve"
	}
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return timeline.Timeout, "timed out"
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		if op.Op == "dial" {
			return timeline.Unreachable, op.Err.Error()
		}
		err = op.Err
	}
	return timeline.Garbled, err.Error()
}

func isEOF(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// foreign explains the first bytes of an answer that is not in the protocol that was expected.
func foreign(start []byte, expected string) error {
	const (
		tlsAlert, tlsHandshake = 21, 22
		http2Settings          = 4
		http2GoAway            = 7
	)
	detail := "the answer is not " + expected
	switch {
	case len(start) >= 2 && (start[0] == tlsAlert || start[0] == tlsHandshake) && start[1] == 3:
		detail = "the server speaks TLS: set tls"
	case len(start) >= len(http1Prefix) && string(start[:len(http1Prefix)]) == http1Prefix:
		detail = "the server speaks plain HTTP/1, not " + expected
	case len(start) >= 4 && start[0] == 0 && (start[3] == http2Settings || start[3] == http2GoAway):
		detail = "the server speaks HTTP/2 or gRPC, not " + expected
	}
	return &failure{timeline.Garbled, detail}
}
