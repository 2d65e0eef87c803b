package protocol

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const briefly = 30 * time.Millisecond

var events = streamOf(scenarios.SSE, scenarios.Request{})

func expectStreamEnd(t *testing.T, got timeline.Request, outcome timeline.Outcome, detail string) {
	t.Helper()
	expect(t, got, outcome, detail)
	expectEqual(t, "LastOnConn", got.LastOnConn, outcome == timeline.OK)
}

func TestSSEEndings(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want timeline.Outcome
	}{
		"final chunk":    {chunkedHead + "6\r\nsecret\r\n0\r\n\r\n", timeline.OK},
		"no content":     {"HTTP/1.1 204 No Content\r\n\r\n", timeline.OK},
		"no final chunk": {chunkedHead + "6\r\nsecret\r\n", timeline.StreamCut},
		"ended by close": {"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: 1\n\n", timeline.StreamCut},
		"never opened":   {"", timeline.Closed},
		"refused":        {"HTTP/1.1 503 No\r\nContent-Length: 0\r\n\r\n", timeline.BadStatus},
		"not a stream":   {wholeAnswer, timeline.Garbled},
	} {
		t.Run(name, func(t *testing.T) {
			expectStreamEnd(t, serveText(t, test.text).connect(t, events).call(Call{}), test.want, "")
		})
	}
}

func TestSSEContentIsChecked(t *testing.T) {
	class := streamOf(scenarios.SSE, scenarios.Request{Expect: scenarios.Expect{Contains: "tick"}})
	for chunks, want := range map[string]timeline.Outcome{"4\r\ntick\r\n": timeline.OK, "4\r\ntock\r\n": timeline.BadContent, "": timeline.OK} {
		expect(t, serveText(t, chunkedHead+chunks+"0\r\n\r\n").connect(t, class).call(Call{}), want, "")
	}
}

func TestTheClientEndsAHeldStream(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.Header.Get("Accept"))
		fmt.Fprint(w, "data: 1\n\n")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		if protocol == scenarios.HTTP1 {
			protocol = scenarios.SSE
		}
		c := s.connect(t, streamOf(protocol, scenarios.Request{}))
		got := c.call(Call{Hold: briefly})
		expect(t, got, timeline.OK, "")
		expectEqual(t, "LastOnConn", got.LastOnConn, false)
		expectEqual(t, "usable", c.Usable(), false)
	})
}

// deadlineSpy tells when a stream is open, by the lifting of the deadline on reads.
type deadlineSpy struct {
	net.Conn
	lifted func()
}

func (s deadlineSpy) SetReadDeadline(deadline time.Time) error {
	if deadline.IsZero() {
		s.lifted()
	}
	return s.Conn.SetReadDeadline(deadline)
}

func TestAnOpenStreamHasNoDeadlineAndCanBeAbandoned(t *testing.T) {
	c := serveRaw(t, func(conn *net.TCPConn) {
		reply(conn, chunkedHead)
		awaitClose(conn)
	}).connect(t, events)
	c.Session = c.client.Open(deadlineSpy{c.conn, func() { c.conn.Close() }})
	expectStreamEnd(t, c.call(Call{}), timeline.Abandoned, "")
}

func serveWebSocket(t testing.TB, tls bool, script func(*websocket.Conn)) server {
	return serveHTTP(t, tls, func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer func() { _ = socket.CloseNow() }()
		socket.SetReadLimit(-1)
		script(socket)
	})
}

func TestWebSocketRepeatsItsMessage(t *testing.T) {
	overBoth(t, func(t *testing.T, tls bool) {
		for size, rate := range map[int]int64{5: 0, 300: 10000, 70000: 0} {
			message := strings.Repeat("m", size)
			got := serveWebSocket(t, tls, func(socket *websocket.Conn) {
				for range 2 {
					kind, text, err := socket.Read(t.Context())
					if err != nil || kind != websocket.MessageText || socket.Write(t.Context(), kind, bytes.ToUpper(text)) != nil {
						return
					}
				}
				_ = socket.Close(websocket.StatusGoingAway, "")
			}).connect(t, streamOf(scenarios.WebSocket, scenarios.Request{
				Body: []byte(message), UploadRate: rate, Expect: scenarios.Expect{Contains: strings.ToUpper(message + message)},
			})).call(Call{Last: true})
			expectEqual(t, "record", got, timeline.Request{Outcome: timeline.OK, Status: 101, Bytes: int64(2 * size), Answered: true, LastOnConn: true})
		}
	})
}

var silentSocket = streamOf(scenarios.WebSocket, scenarios.Request{})

func TestWebSocketEndings(t *testing.T) {
	for code, want := range map[websocket.StatusCode]timeline.Outcome{
		1000: timeline.OK, 1001: timeline.OK, 1012: timeline.OK, 1011: timeline.StreamCut, websocket.StatusNoStatusRcvd: timeline.OK,
	} {
		expectStreamEnd(t, serveWebSocket(t, false, func(socket *websocket.Conn) {
			socket.CloseRead(t.Context())
			if socket.Ping(t.Context()) == nil {
				_ = socket.Close(code, "secret")
			}
		}).connect(t, silentSocket).call(Call{}), want, "")
	}
	dropped := serveWebSocket(t, false, func(*websocket.Conn) {})
	expectStreamEnd(t, dropped.connect(t, silentSocket).call(Call{}), timeline.StreamCut, "no orderly end")
}

func TestWebSocketCloseWithOneBytePayloadIsMalformed(t *testing.T) {
	s := serveRaw(t, func(conn *net.TCPConn) {
		request, err := http.ReadRequest(bufio.NewReader(conn))
		if err != nil {
			t.Error(err)
			return
		}
		accept := sha1.Sum([]byte(request.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
		fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: %s\r\n\r\n\x88\x01\x03", base64.StdEncoding.EncodeToString(accept[:]))
		awaitClose(conn)
	})
	expectStreamEnd(t, s.connect(t, silentSocket).call(Call{}), timeline.StreamCut, "1-byte payload")
}

func TestWebSocketClosesAfterHold(t *testing.T) {
	codes := make(chan websocket.StatusCode, 1)
	got := serveWebSocket(t, false, func(socket *websocket.Conn) {
		_, _, err := socket.Read(t.Context())
		codes <- websocket.CloseStatus(err)
	}).connect(t, silentSocket).call(Call{Hold: briefly})
	expectEqual(t, "record", got, timeline.Request{Outcome: timeline.OK, Status: 101, Answered: true})
	expectEqual(t, "the close code", <-codes, websocket.StatusNormalClosure)
}

func TestWebSocketHandshakeFails(t *testing.T) {
	expect(t, serveText(t, wholeAnswer).connect(t, silentSocket).call(Call{}), timeline.BadStatus, "HTTP 200")
	wrongProof := serveText(t, "HTTP/1.1 101 Go\r\nSec-WebSocket-Accept: secret\r\n\r\n")
	expect(t, wrongProof.connect(t, silentSocket).call(Call{}), timeline.Garbled, "handshake")
}
