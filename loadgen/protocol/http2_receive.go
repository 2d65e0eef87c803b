package protocol

import (
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"lastcall/timeline"
)

const (
	// connectionWindow is large so that only the stream's window ever holds the server back.
	connectionWindow = 1 << 30
	// fastWindow is a stream's window, unless its download is slow.
	fastWindow = 4 << 20
)

// The framer's own messages may quote what the server sent.
var errBadHTTP2 = &failure{timeline.Garbled, "the answer is not valid HTTP/2"}

// fields are an answer's headers, followed by its trailers.
type fields []hpack.HeaderField

func (f fields) Peek(name string) []byte {
	for _, field := range f {
		if strings.EqualFold(field.Name, name) {
			return []byte(field.Value)
		}
	}
	return nil
}

// readFrame acts on the next frame. It takes nothing in until the frame is whole, so it can go on
// after a timeout.
func (s *http2Session) readFrame() error {
	start, err := s.reader.Peek(len(http1Prefix))
	if err != nil {
		return err
	}
	length, kind := int(start[0])<<16|int(start[1])<<8|int(start[2]), http2.FrameType(start[3])
	if !s.greeted && (length > maxFrameSize || kind != http2.FrameSettings && kind != http2.FrameGoAway) {
		return foreign(start, "HTTP/2")
	}
	if length > maxFrameSize {
		return errBadHTTP2
	}
	if _, err := s.reader.Peek(frameHeaderSize + length); err != nil {
		return err
	}
	s.greeted = true
	frame, err := s.framer.ReadFrame()
	if err != nil {
		return errBadHTTP2
	}
	return s.act(frame)
}

func (s *http2Session) act(frame http2.Frame) error {
	st := s.stream
	ours := frame.Header().StreamID == st.id && !st.ended && !st.released
	switch f := frame.(type) {
	case *http2.SettingsFrame:
		return s.onSettings(f)
	case *http2.PingFrame:
		if f.IsAck() {
			st.pinged = true
		} else {
			s.tell(func(out *http2.Framer) error { return out.WritePing(true, f.Data) })
		}
	case *http2.GoAwayFrame:
		s.goingAway, s.goAwayCode = true, f.ErrCode
		if f.LastStreamID < st.id && !st.hasHead() {
			return goneAway(f.ErrCode)
		}
	case *http2.WindowUpdateFrame:
		if f.StreamID == 0 {
			s.window.grow(int64(f.Increment), 0)
		} else if ours {
			s.window.grow(0, int64(f.Increment))
		}
	case *http2.RSTStreamFrame:
		if ours {
			return st.onReset(f.ErrCode)
		}
	case *http2.HeadersFrame:
		s.block, s.blockEnds = s.block[:0], f.StreamEnded()
		return s.onFragment(f.HeaderBlockFragment(), f.HeadersEnded(), ours)
	case *http2.ContinuationFrame:
		return s.onFragment(f.HeaderBlockFragment(), f.HeadersEnded(), ours)
	case *http2.DataFrame:
		if s.uncredited += f.Length; s.uncredited >= connectionWindow/2 {
			s.credit(0, s.uncredited)
			s.uncredited = 0
		}
		if ours {
			return st.onData(f)
		}
	case *http2.PushPromiseFrame:
		return errBadHTTP2
	}
	return nil
}

func goneAway(code http2.ErrCode) error {
	return &failure{timeline.NotStarted, "GOAWAY (" + code.String() + ") before the stream was started"}
}

func (s *http2Session) onSettings(f *http2.SettingsFrame) error {
	if f.IsAck() {
		return nil
	}
	if f.ForeachSetting(http2.Setting.Valid) != nil {
		return errBadHTTP2
	}
	if size, set := f.Value(http2.SettingInitialWindowSize); set {
		s.window.setInitial(int64(size))
	}
	if size, set := f.Value(http2.SettingHeaderTableSize); set {
		s.encoder.SetMaxDynamicTableSize(size)
	}
	s.tell((*http2.Framer).WriteSettingsAck)
	return nil
}

// onFragment decodes the headers of any stream, since all of them share the decoder's table.
func (s *http2Session) onFragment(fragment []byte, last, ours bool) error {
	if s.block = append(s.block, fragment...); len(s.block) > maxHead {
		return errBadHTTP2
	}
	if ours {
		s.stream.record.Answered = true
	}
	if !last {
		return nil
	}
	s.decoded, s.decodedSize = s.decoded[:0], 0
	if _, err := s.decoder.Write(s.block); err != nil || s.decoder.Close() != nil || s.decodedSize > maxHead {
		return errBadHTTP2
	}
	if !ours {
		return nil
	}
	return s.stream.onHeaders(s.decoded, s.blockEnds)
}

// onField has a bound of its own, as one byte of a block can stand for a whole field.
func (s *http2Session) onField(field hpack.HeaderField) {
	if s.decodedSize += field.Size(); s.decodedSize <= maxHead {
		s.decoded = append(s.decoded, field)
	} else {
		s.decoder.SetEmitEnabled(false)
	}
}

func (s *http2Session) credit(streamID, n uint32) {
	s.tell(func(out *http2.Framer) error { return out.WriteWindowUpdate(streamID, n) })
}

func (st *http2Stream) onHeaders(block fields, ends bool) error {
	if st.hasHead() {
		if st.hasTrailers {
			return errBadHTTP2
		}
		st.hasTrailers = true
	} else {
		status, err := strconv.Atoi(string(block.Peek(":status")))
		if err != nil || status < http.StatusOK && ends {
			return errBadHTTP2
		}
		if status < http.StatusOK {
			return nil
		}
		st.status, st.record.Status = status, status
	}
	st.fields, st.ended = append(st.fields, block...), ends
	return nil
}

func (st *http2Stream) onData(f *http2.DataFrame) error {
	if !st.hasHead() {
		return errBadHTTP2
	}
	st.ended = f.StreamEnded()
	st.room -= int64(f.Length)
	if err := st.body.take(f.Data()); err != nil {
		return err
	}
	full := int64(fastWindow)
	if st.body.rate > 0 {
		full = initialWindow
	}
	if st.room < initialWindow/2 && !st.ended {
		st.session.credit(st.id, uint32(full-st.room))
		st.room = full
	}
	return nil
}

func (st *http2Stream) onReset(code http2.ErrCode) error {
	st.wasReset = true
	if code == http2.ErrCodeRefusedStream && !st.hasHead() {
		return &failure{timeline.NotStarted, "the server refused the stream"}
	}
	return &failure{timeline.Reset, "the server reset the stream (" + code.String() + ")"}
}
