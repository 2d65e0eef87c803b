package protocol

import (
	"bufio"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"lastcall/timeline"
)

// A frame's first byte, from RFC 6455, section 5.2.
const (
	wsContinuation = 0x0
	wsText         = 0x1
	wsBinary       = 0x2
	wsClose        = 0x8
	wsPing         = 0x9
	wsPong         = 0xa
	wsFinal        = 0x80
)

// A frame's second byte: the mask bit, and a length or the size of the length that follows.
const (
	wsMasked   = 0x80
	wsLength16 = 126
	wsLength64 = 127
)

// The close codes of an orderly end.
const (
	wsNormal         = 1000
	wsGoingAway      = 1001
	wsServiceRestart = 1012
)

var errBadWebSocketFrame = &failure{timeline.Garbled, "a WebSocket frame is malformed"}

// webSocket is an open WebSocket.
type webSocket struct {
	wire    *wire
	reader  *bufio.Reader
	body    *download
	message []byte
	rate    int64
	sending *upload
	// unread is what is left of the data frame being read.
	unread                   uint64
	sentClose, receivedClose bool
}

// read takes in a frame's header, a control frame, or a piece of a message.
func (s *webSocket) read() error {
	if s.unread > 0 {
		if _, err := s.reader.Peek(1); err != nil {
			return err
		}
		piece, _ := s.reader.Peek(int(min(s.unread, uint64(min(s.reader.Buffered(), s.body.piece())))))
		_, _ = s.reader.Discard(len(piece))
		s.unread -= uint64(len(piece))
		return s.body.take(piece)
	}
	head, err := s.reader.Peek(2)
	if err != nil {
		return err
	}
	kind, length := head[0]&^wsFinal, head[1]
	switch {
	case length < wsMasked && kind <= wsBinary:
		return s.readLength(length)
	case length >= wsLength16 || kind < wsClose || kind > wsPong:
		return errBadWebSocketFrame
	}
	frame, err := s.reader.Peek(2 + int(length))
	if err != nil {
		return err
	}
	_, _ = s.reader.Discard(len(frame))
	switch kind {
	case wsPing:
		_ = s.write(wsFinal|wsPong, frame[2:]) // if it fails, reading tells how the stream ended
	case wsClose:
		return s.closed(frame[2:])
	}
	return nil
}

func (s *webSocket) readLength(short byte) error {
	size, length := 2, uint64(0)
	switch short {
	case wsLength16:
		size += 2
	case wsLength64:
		size += 8
	default:
		length = uint64(short)
	}
	head, err := s.reader.Peek(size)
	if err != nil {
		return err
	}
	for _, b := range head[2:] {
		length = length<<8 | uint64(b)
	}
	s.unread = length
	_, _ = s.reader.Discard(size)
	return nil
}

// closed answers the server's close frame, and judges it.
func (s *webSocket) closed(payload []byte) error {
	s.receivedClose = true
	s.sendClose()
	switch len(payload) {
	case 0: // the status code is optional (RFC 6455, section 5.5.1)
		return errEnded
	case 1:
		return &failure{timeline.StreamCut, "malformed WebSocket close frame with a 1-byte payload"}
	}
	switch code := binary.BigEndian.Uint16(payload); code {
	case wsNormal, wsGoingAway, wsServiceRestart:
		return errEnded
	default:
		return &failure{timeline.StreamCut, fmt.Sprintf("WebSocket close code %d", code)}
	}
}

func (s *webSocket) leave() {
	if !s.receivedClose {
		s.sendClose()
		_ = s.wire.readUntil(time.Now().Add(closeWait), s.read)
	}
}

func (s *webSocket) sendClose() {
	if s.sentClose {
		return
	}
	s.sentClose = true
	s.sending.finish()
	s.sending = nil
	_ = s.wire.socket.SetWriteDeadline(time.Now().Add(closeWait))
	_ = s.write(wsFinal|wsClose, binary.BigEndian.AppendUint16(nil, wsNormal))
}

// sendMessage sends each piece of a slow message as a fragment, so that a pong can pass between them.
func (s *webSocket) sendMessage() {
	if s.sending.running() {
		return
	}
	kind := byte(wsBinary)
	if utf8.Valid(s.message) {
		kind = wsText
	}
	s.sending = startUpload(s.wire, s.message, s.rate, func(piece []byte, last bool) error {
		first := kind
		if last {
			first |= wsFinal
		}
		kind = wsContinuation
		return s.write(first, piece)
	})
}

// write sends a frame in one write, which a connection never mixes with another.
func (s *webSocket) write(first byte, payload []byte) error {
	frame := append(make([]byte, 0, 14+len(payload)), first)
	switch n := len(payload); {
	case n < wsLength16:
		frame = append(frame, wsMasked|byte(n))
	case n <= math.MaxUint16:
		frame = binary.BigEndian.AppendUint16(append(frame, wsMasked|wsLength16), uint16(n))
	default:
		frame = binary.BigEndian.AppendUint64(append(frame, wsMasked|wsLength64), uint64(n))
	}
	var mask [4]byte
	_, _ = rand.Read(mask[:]) // it never fails
	frame = append(frame, mask[:]...)
	masked := frame[len(frame) : len(frame)+len(payload)]
	for n := copy(masked, mask[:]); n < len(masked); {
		n += copy(masked[n:], masked[:n])
	}
	frame = frame[:len(frame)+subtle.XORBytes(masked, masked, payload)]
	_, err := s.wire.Write(frame)
	return err
}
