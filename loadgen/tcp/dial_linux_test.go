package tcp

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func listen(t *testing.T) (*net.TCPListener, netip.AddrPort) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.MustParseAddrPort("127.0.0.1:0")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener, netip.MustParseAddrPort(listener.Addr().String())
}

func connect(t *testing.T, d Dial) net.Conn {
	t.Helper()
	conn, err := d.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// crowded gives a listener whose backlog is full, so that it drops each SYN.
func crowded(t *testing.T) (*net.TCPListener, netip.AddrPort) {
	listener, to := listen(t)
	raw, _ := listener.SyscallConn()
	_ = raw.Control(func(fd uintptr) { _ = unix.Listen(int(fd), 0) })
	connect(t, Dial{To: to})
	return listener, to
}

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestBytesPassFromTheSourcePort(t *testing.T) {
	// The second is IPv6 to the client's socket, on a machine that has no such address.
	for _, ip := range []string{"127.0.0.1", "::ffff:127.0.0.1"} {
		listener, to := listen(t)
		spare, source := listen(t)
		d := Dial{To: netip.AddrPortFrom(netip.MustParseAddr(ip), to.Port()), SourcePort: source.Port()}
		wantError(t, "from a port in use", d.Knock(t.Context()), syscall.EADDRINUSE)
		_ = spare.Close()
		ours := connect(t, d)
		_, _ = io.WriteString(ours, "hello")
		_ = ours.Close()
		theirs, _ := listener.AcceptTCP()
		text, err := io.ReadAll(theirs)
		if from := theirs.RemoteAddr().(*net.TCPAddr).Port; string(text) != "hello" || err != nil || from != int(source.Port()) {
			t.Errorf("%s: got %q, %v from port %d, not %d", ip, text, err, from, source.Port())
		}
		_ = theirs.Close()
	}
}

func TestTheServerDoesNotSeeAKnock(t *testing.T) {
	listener, to := listen(t)
	knock := Dial{To: to, HalfOpen: true}
	wantError(t, "while it listens", knock.Knock(t.Context()), nil)
	_ = listener.SetDeadline(time.Now().Add(50 * time.Millisecond))
	_, err := listener.Accept()
	wantError(t, "accepting", err, os.ErrDeadlineExceeded)
	_ = listener.Close()
	wantError(t, "once it has closed", knock.Knock(t.Context()), syscall.ECONNREFUSED)
}

func TestAHandshakeThatTakesTime(t *testing.T) {
	listener, to := crowded(t)
	wantError(t, "at the deadline", Dial{To: to, Deadline: time.Now().Add(20 * time.Millisecond)}.Knock(t.Context()), os.ErrDeadlineExceeded)

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	wantError(t, "when cancelled", Dial{To: to}.Knock(ctx), context.Canceled)

	time.AfterFunc(100*time.Millisecond, func() {
		if conn, err := listener.Accept(); err == nil {
			_ = conn.Close()
		}
	})
	connect(t, Dial{To: to})

	time.AfterFunc(100*time.Millisecond, func() { _ = listener.Close() })
	wantError(t, "when the listener closes", Dial{To: to}.Knock(t.Context()), syscall.ECONNREFUSED)
}

func TestAClosedConnectionSaysSoAsNetDoes(t *testing.T) {
	_, to := listen(t)
	conn := connect(t, Dial{To: to})
	raw, _ := conn.(syscall.Conn).SyscallConn()
	time.AfterFunc(20*time.Millisecond, func() { Abort(conn) })
	wantError(t, "waiting", raw.Read(func(uintptr) bool { return false }), net.ErrClosed)
	_, err := conn.Write([]byte("x"))
	wantError(t, "writing", err, net.ErrClosed)
	wantError(t, "a deadline", conn.SetDeadline(time.Now()), net.ErrClosed)
}
