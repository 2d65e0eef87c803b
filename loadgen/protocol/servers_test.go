package protocol

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"lastcall/loadgen/tcp"
	"lastcall/scenarios"
	"lastcall/timeline"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// patience bounds a wait that ends at once unless the code is broken.
const patience = 10 * time.Second

// server is a loopback server that a test has started.
type server struct {
	address string
	tls     bool
}

// serveHTTP serves HTTP/1.1 and HTTP/2 with net/http.
func serveHTTP(t testing.TB, secure bool, handler http.HandlerFunc) server {
	s := httptest.NewUnstartedServer(handler)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.Protocols = new(http.Protocols)
	s.Config.Protocols.SetHTTP1(true)
	s.Config.Protocols.SetHTTP2(true)
	s.Config.Protocols.SetUnencryptedHTTP2(true)
	s.Config.HTTP2 = &http.HTTP2Config{MaxReceiveBufferPerStream: 20000}
	if s.EnableHTTP2 = secure; secure {
		s.TLS = &tls.Config{NextProtos: []string{alpnHTTP2, alpnHTTP1}}
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return server{s.Listener.Addr().String(), secure}
}

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

// serveRaw runs script on each connection, and then closes it.
func serveRaw(t testing.TB, script func(*net.TCPConn)) server {
	listener := listen(t)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(patience))
				script(conn.(*net.TCPConn))
			})
		}
	})
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	return server{address: listener.Addr().String()}
}

// reply reads an HTTP/1.1 request and answers with text.
func reply(conn net.Conn, text string) {
	if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
		_, _ = io.Copy(io.Discard, request.Body)
	}
	_, _ = io.WriteString(conn, text)
}

func serveText(t testing.TB, text string) server {
	return serveRaw(t, func(conn *net.TCPConn) { reply(conn, text) })
}

func reset(conn *net.TCPConn) {
	_ = conn.SetLinger(0)
	conn.Close()
}

func awaitClose(conn net.Conn) {
	_, _ = io.Copy(io.Discard, conn)
}

func (s server) dial(ctx context.Context) (net.Conn, error) {
	return tcp.Dial{To: netip.MustParseAddrPort(s.address)}.Connect(ctx)
}

func classOf(protocol scenarios.Protocol, chain ...scenarios.Request) scenarios.Class {
	return scenarios.Class{Name: "test", Protocol: protocol, Chain: chain}
}

func streamOf(protocol scenarios.Protocol, request scenarios.Request) scenarios.Class {
	class := classOf(protocol, request)
	class.Stream = true
	return class
}

func (s server) prepare(t testing.TB, class scenarios.Class) (*Client, error) {
	client, err := New(class, Target{Host: "app", TLS: s.tls})
	if err != nil {
		return nil, err
	}
	return client, client.Prepare(t.Context(), s.dial)
}

// caller is a client with one connection.
type caller struct {
	Session
	client *Client
	conn   net.Conn
}

func (s server) connect(t testing.TB, class scenarios.Class) caller {
	t.Helper()
	client, err := s.prepare(t, class)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := s.dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	session := client.Open(conn)
	t.Cleanup(session.Close)
	return caller{session, client, conn}
}

func (c caller) call(call Call) (record timeline.Request) {
	if call.Deadline.IsZero() {
		call.Deadline = time.Now().Add(patience)
	}
	c.Do(c.client, call, &record)
	return record
}

func soon() Call {
	return Call{Deadline: time.Now().Add(50 * time.Millisecond)}
}

// expect compares the outcome, and looks for detail in the record's. Servers in these tests put
// "secret" wherever the record must not quote them.
func expect(t testing.TB, got timeline.Request, outcome timeline.Outcome, detail string) {
	t.Helper()
	if got.Outcome != outcome || !strings.Contains(got.Detail, detail) || strings.Contains(got.Detail, "secret") {
		t.Fatalf("got %+v, want %s with %q", got, outcome, detail)
	}
}

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(patience); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (c caller) awaitUnusable(t *testing.T) {
	t.Helper()
	eventually(t, "the session is unusable", func() bool { return !c.Usable() })
}

// overBoth runs a test without TLS and with it.
func overBoth(t *testing.T, test func(t *testing.T, tls bool)) {
	t.Run("plain", func(t *testing.T) { test(t, false) })
	t.Run("tls", func(t *testing.T) { test(t, true) })
}
