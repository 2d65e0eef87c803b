package protocol

import (
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	wholeAnswer = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
	chunkedHead = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
)

var plainGet = classOf(scenarios.HTTP1, scenarios.Request{})

func TestHTTP1Answers(t *testing.T) {
	for name, test := range map[string]struct {
		text   string
		want   timeline.Outcome
		detail string
	}{
		"nothing":        {"", timeline.Closed, ""},
		"half a head":    {"HTTP/1.1 200 OK\r\nCookie: secret", timeline.Truncated, ""},
		"half a body":    {"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nsecret", timeline.Truncated, ""},
		"no final chunk": {chunkedHead + "6\r\nsecret\r\n", timeline.Truncated, ""},
		"ended by close": {"HTTP/1.0 200 OK\r\n\r\nbody", timeline.OK, ""},
		"bad chunk":      {chunkedHead + "secret\r\n", timeline.Garbled, "chunked"},
		"bad status":     {"HTTP/1.1 secret\r\n\r\n", timeline.Garbled, "headers"},
		"bad length":     {"HTTP/1.1 200 OK\r\nContent-Length: secret\r\n\r\n", timeline.Garbled, "headers"},
		"garbage":        {"-ERR secret\r\n", timeline.Garbled, "not HTTP/1.1"},
		"TLS alert":      {"\x15\x03\x03\x00\x02\x02\x32", timeline.Garbled, "set tls"},
		"HTTP/2":         {"\x00\x00\x00\x04\x00\x00\x00\x00\x00", timeline.Garbled, "speaks HTTP/2"},
		"two answers":    {wholeAnswer + wholeAnswer, timeline.OK, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := serveText(t, test.text).connect(t, plainGet)
			got := c.call(Call{})
			expect(t, got, test.want, test.detail)
			expectEqual(t, "Answered", got.Answered, test.text != "")
			expectEqual(t, "Unread", got.Unread, false)
			expectEqual(t, "usable", c.Usable(), false)
		})
	}
}

func TestHTTP1ResetPartWay(t *testing.T) {
	for _, text := range []string{"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf", "HTTP/1.0 200 OK\r\n\r\nhalf"} {
		got := serveRaw(t, func(conn *net.TCPConn) {
			reply(conn, text)
			reset(conn)
		}).connect(t, plainGet).call(Call{})
		expect(t, got, timeline.Reset, "")
		expectEqual(t, "Unread", got.Unread, false)
	}
}

func TestHTTP1IdleClose(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells what the peer has acknowledged")
	}
	t.Run("before the request arrives", func(t *testing.T) {
		c := serveText(t, wholeAnswer).connect(t, plainGet)
		expect(t, c.call(Call{}), timeline.OK, "")
		c.awaitUnusable(t)
		got := c.call(Call{})
		expect(t, got, timeline.Closed, "")
		expectEqual(t, "Unread", got.Unread, true)
	})
	t.Run("with the request in the buffer", func(t *testing.T) {
		c := serveRaw(t, func(conn *net.TCPConn) {
			reply(conn, wholeAnswer)
			_, _ = conn.Read(make([]byte, 1))
		}).connect(t, plainGet)
		expect(t, c.call(Call{}), timeline.OK, "")
		got := c.call(Call{})
		expect(t, got, timeline.Reset, "")
		expectEqual(t, "Unread", got.Unread, true)
	})
}

func TestIdleCloseIsSeenThroughTLS(t *testing.T) {
	s := httptest.NewTLSServer(http.NotFoundHandler())
	defer s.Close()
	c := server{s.Listener.Addr().String(), true}.connect(t, plainGet)
	expect(t, c.call(Call{}), timeline.BadStatus, "HTTP 404")
	expectEqual(t, "usable", c.Usable(), true)
	s.CloseClientConnections()
	c.awaitUnusable(t)
}

func TestTLSMismatch(t *testing.T) {
	plain := serveHTTP(t, false, http.NotFound)
	plain.tls = true
	expect(t, plain.connect(t, plainGet).call(Call{}), timeline.Garbled, "plain HTTP/1, not TLS")

	// Go's server explains itself in plain text.
	secure := serveHTTP(t, true, http.NotFound)
	secure.tls = false
	expect(t, secure.connect(t, plainGet).call(Call{}), timeline.BadStatus, "HTTP 400")
}

func TestSilenceTimesOut(t *testing.T) {
	s := serveRaw(t, func(conn *net.TCPConn) { awaitClose(conn) })
	for protocol := range dialects {
		c := s.connect(t, classOf(protocol, scenarios.Request{}))
		expect(t, c.call(soon()), timeline.Timeout, "")
		expectEqual(t, "usable", c.Usable(), false)
	}
}

func TestClassifyARefusal(t *testing.T) {
	listener := listen(t)
	listener.Close()
	_, err := server{address: listener.Addr().String()}.dial(t.Context())
	outcome, detail := Classify(err)
	expectEqual(t, "outcome", outcome, timeline.Refused)
	expectEqual(t, "detail", detail, "connection refused")
}
