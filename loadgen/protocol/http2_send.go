package protocol

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// hopHeaders are HTTP/1.1's headers about the connection, which HTTP/2 forbids.
var hopHeaders = []string{"Connection", "Keep-Alive", "Proxy-Connection", "Upgrade"}

// start sends the request, after the preface if it is the connection's first. With last, body is
// all that we will send.
func (st *http2Stream) start(body []byte, last bool) error {
	s := st.session
	if s.goingAway {
		return goneAway(s.goAwayCode)
	}
	if err := s.begin(st.link.tls, st.call.Deadline); err != nil {
		return err
	}
	st.sendsMore = !last
	s.window.open()
	if st.call.Split != nil {
		return st.call.Split.startHTTP2(st, body)
	}
	inline := len(body) == 0 || len(body) <= smallBody && st.link.uploadRate == 0 && s.window.takeAll(len(body))
	err := st.writeRequest(func(out *http2.Framer) error {
		if st.id == 1 {
			if err := s.greet(out); err != nil {
				return err
			}
		}
		if err := st.writeHeaders(out, body, last && len(body) == 0); err != nil || !inline || len(body) == 0 {
			return err
		}
		return out.WriteData(st.id, last, body)
	})
	if errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) {
		// A GOAWAY may be waiting to be read.
		s.socket.wasReset.Store(true)
		return nil
	}
	if err != nil || inline {
		return err
	}
	// Go's server holds us to a small window even before we can have read of it in its SETTINGS.
	if err := st.await(func() bool { return s.greeted }); err != nil {
		return err
	}
	st.upload(body, last)
	return nil
}

func (s *http2Session) greet(out *http2.Framer, settings ...http2.Setting) error {
	s.out.WriteString(http2.ClientPreface)
	return errors.Join(
		out.WriteSettings(append(settings, http2.Setting{ID: http2.SettingEnablePush, Val: 0})...),
		out.WriteWindowUpdate(0, connectionWindow-initialWindow))
}

func (st *http2Stream) writeHeaders(out *http2.Framer, body []byte, ends bool) error {
	block := st.encodeHeaders(body)
	n := min(len(block), maxFrameSize)
	err := out.WriteHeaders(http2.HeadersFrameParam{StreamID: st.id, BlockFragment: block[:n], EndStream: ends, EndHeaders: n == len(block)})
	for block = block[n:]; len(block) > 0 && err == nil; block = block[n:] {
		n = min(len(block), maxFrameSize)
		err = out.WriteContinuation(st.id, n == len(block), block[:n])
	}
	return err
}

func (st *http2Stream) encodeHeaders(body []byte) []byte {
	s, l := st.session, st.link
	head := l.fixedHTTP2
	if head == nil {
		head = l.http2Head(st.call.Values)
	}
	if !l.grpc && l.statesLength(body) {
		head = append(slices.Clip(head), hpack.HeaderField{Name: "content-length", Value: strconv.Itoa(len(body))})
	}
	s.encoded.Reset()
	for _, field := range head {
		_ = s.encoder.WriteField(field) // it writes to memory
	}
	return s.encoded.Bytes()
}

func (l *link) http2Head(values map[string]string) fields {
	scheme := "http"
	if l.tls != nil {
		scheme = "https"
	}
	head := fields{
		{Name: ":method", Value: l.method}, {Name: ":scheme", Value: scheme},
		{Name: ":authority", Value: string(l.host.render(values))}, {Name: ":path", Value: l.target(values)},
	}
	for _, h := range l.headers {
		if !slices.Contains(hopHeaders, h.name) {
			head = append(head, hpack.HeaderField{Name: strings.ToLower(h.name), Value: string(h.value.render(values))})
		}
	}
	return head
}

// upload sends body as the pace and the server's window allow.
func (st *http2Stream) upload(body []byte, ends bool) {
	st.sending = startUpload(st.session.wire, body, st.link.uploadRate, func(piece []byte, last bool) error {
		for len(piece) > 0 {
			n, err := st.session.window.take(min(len(piece), maxFrameSize))
			if err != nil {
				return err
			}
			if err := st.writeRequest(func(out *http2.Framer) error {
				return out.WriteData(st.id, ends && last && n == len(piece), piece[:n])
			}); err != nil {
				return err
			}
			piece = piece[n:]
		}
		return nil
	})
}

func (st *http2Stream) writeRequest(build func(*http2.Framer) error) error {
	err := st.session.write(build)
	st.writtenUpTo.Store(st.session.socket.written.Load())
	return err
}
