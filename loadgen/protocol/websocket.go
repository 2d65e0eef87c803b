package protocol

import (
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"slices"

	"lastcall/timeline"
)

var webSocketHeaders = map[string]string{"Connection": "Upgrade", "Upgrade": "websocket", "Sec-Websocket-Version": "13"}

type webSocketSession struct {
	*wire
}

func openWebSocket(w *wire) Session {
	return webSocketSession{w}
}

func (s webSocketSession) Do(client *Client, call Call, record *timeline.Request) {
	s.settle(record, s.converse(client.links[call.Link], call, record), 0)
}

func (webSocketSession) Usable() bool {
	return false
}

func (s webSocketSession) converse(l *link, call Call, record *timeline.Request) error {
	body := newDownload(s.wire, l, call.Deadline)
	answer := newHTTP1Answer(s.wire)
	defer answer.release()
	if err := s.upgrade(*l, call, answer, record); err != nil {
		return err
	}
	socket := &webSocket{wire: s.wire, reader: answer.reader, body: &body, message: l.body.render(call.Values), rate: l.uploadRate}
	stream := openStream{wire: s.wire, body: &body, read: socket.read, leave: socket.leave}
	if len(socket.message) > 0 {
		stream.repeat = socket.sendMessage
		socket.sendMessage()
	}
	err := stream.hold(call.Hold, record)
	socket.sending.finish()
	record.Bytes = body.size
	if err != nil {
		return err
	}
	return l.check.streamed(&answer.header, body.kept, call, record)
}

// upgrade makes the opening handshake, from its own copy of the link.
func (s webSocketSession) upgrade(l link, call Call, answer *http1Answer, record *timeline.Request) error {
	var nonce [16]byte
	_, _ = rand.Read(nonce[:]) // it never fails
	key := base64.StdEncoding.EncodeToString(nonce[:])
	l.method, l.body, l.keptHTTP1 = http.MethodGet, template{}, http1Request{}
	l.headers = append(slices.Clip(l.headers), header{"Sec-WebSocket-Key", template{tail: []byte(key)}})
	call.Last = false
	if _, err := sendHTTP1(s.wire, &l, call); err != nil {
		return err
	}
	if err := answer.readHead(record); err != nil {
		return err
	}
	if record.Status != http.StatusSwitchingProtocols {
		return badStatus(record.Status)
	}
	record.LastOnConn = false
	proof := sha1.Sum([]byte(key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")) // RFC 6455, section 1.3
	if string(answer.header.Peek("Sec-WebSocket-Accept")) != base64.StdEncoding.EncodeToString(proof[:]) {
		return &failure{timeline.Garbled, "the answer is not a WebSocket handshake"}
	}
	return nil
}
