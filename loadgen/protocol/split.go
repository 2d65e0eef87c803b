package protocol

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/net/http2"

	"lastcall/timeline"
)

// fillerBody gives a request without a body one to withhold. A server that parses it finds valid JSON.
const fillerBody = "{}"

// windowLead lets an HTTP/2 server send a response that it has ready before the request ends. A Node.js server
// that is closing discards the response if both come at once.
const windowLead = 50 * time.Millisecond

// Split makes any request a slow one, by sending it in two parts. It serves one call.
type Split struct {
	// Method is PartialHeader or PartialBody. HTTP/2 has only the latter.
	Method timeline.DrainMethod
	// Release is closed when the second part is due.
	Release <-chan struct{}
	// Server is set by the call, to the name in package servers that the response identifies.
	Server string

	released atomic.Bool
	stopped  chan struct{}
}

// sendOnRelease calls send once Release is closed, unless the call ends first.
func (s *Split) sendOnRelease(send func()) {
	s.stopped = make(chan struct{})
	go func() {
		select {
		case <-s.Release:
			s.released.Store(true)
			send()
		case <-s.stopped:
		}
	}()
}

// stop ends the call, and reports whether the second part was sent. s may be nil.
func (s *Split) stop() bool {
	if s == nil || s.stopped == nil {
		return false
	}
	close(s.stopped)
	return s.released.Load()
}

// startHTTP1 sends the first part, from its own copy of the link.
func (s *Split) startHTTP1(w *wire, l link, call Call) error {
	if s.Method == timeline.PartialBody && len(l.body.render(call.Values)) == 0 {
		l.body = template{tail: []byte(fillerBody)}
	}
	serialized := l.serializeHTTP1(call)
	request := slices.Concat(serialized.head, serialized.body)
	splitIndex := len(request) - 1
	if s.Method == timeline.PartialHeader {
		splitIndex = len(request) - len(l.body.render(call.Values)) - len("\r\n")
	}
	if err := w.begin(l.tls, call.Deadline); err != nil {
		return err
	}
	if _, err := w.Write(request[:splitIndex]); err != nil {
		return err
	}
	s.sendOnRelease(func() {
		_, _ = w.Write(request[splitIndex:]) // if it fails, so does the read of the response
	})
	return nil
}

// startHTTP2 sends the headers and withholds the body. A plain HTTP/2 server may respond without reading
// the body, so there the stream's window is also zero until the release.
func (s *Split) startHTTP2(st *http2Stream, body []byte) error {
	var settings []http2.Setting
	if !st.link.grpc {
		settings = append(settings, http2.Setting{ID: http2.SettingInitialWindowSize, Val: 0})
	}
	err := st.writeRequest(func(out *http2.Framer) error {
		return errors.Join(st.session.greet(out, settings...), st.writeHeaders(out, body, false))
	})
	if err != nil {
		return err
	}
	s.sendOnRelease(func() {
		// If a write fails, so does the read of the response.
		if !st.link.grpc {
			_ = st.writeRequest(func(out *http2.Framer) error { return out.WriteWindowUpdate(st.id, initialWindow) })
			time.Sleep(windowLead)
		}
		_ = st.writeRequest(func(out *http2.Framer) (err error) {
			for ; len(body) > maxFrameSize && err == nil; body = body[maxFrameSize:] {
				err = out.WriteData(st.id, false, body[:maxFrameSize])
			}
			return errors.Join(err, out.WriteData(st.id, true, body))
		})
	})
	return nil
}
