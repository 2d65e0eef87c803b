package tcp

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// Connect makes the connection.
func (d Dial) Connect(ctx context.Context) (net.Conn, error) {
	s, pending, err := d.begin(ctx)
	if err != nil {
		return nil, err
	}
	s.set(unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	return d.finish(ctx, s, pending)
}

// Knock connects and aborts.
func (d Dial) Knock(ctx context.Context) error {
	s, pending, err := d.begin(ctx)
	if err != nil {
		return err
	}
	if s.linger(0); !pending {
		s.close()
		return nil
	}
	conn, err := d.finish(ctx, s, pending)
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// begin sends the SYN. A server on the same machine has answered by the time that it returns.
func (d Dial) begin(ctx context.Context) (s socket, pending bool, err error) {
	if err := ctx.Err(); err != nil {
		return s, false, err
	}
	family, anywhere := unix.AF_INET6, netip.IPv6Unspecified()
	if d.To.Addr().Is4() {
		family, anywhere = unix.AF_INET, netip.IPv4Unspecified()
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if s = socket(fd); err != nil {
		return s, false, failed(err)
	}
	if d.HalfOpen {
		s.set(unix.IPPROTO_TCP, unix.TCP_DEFER_ACCEPT, 1)
	}
	s.set(unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	if d.SourcePort != 0 {
		err = s.callWith(unix.SYS_BIND, netip.AddrPortFrom(anywhere, d.SourcePort))
	}
	if err == nil {
		if pending, err = s.connect(d.To); pending {
			pending, err = s.connect(d.To)
		}
	}
	if err != nil {
		s.close()
	}
	return s, pending, failed(err)
}

// finish hands the socket to Go's poller, and waits for the handshake if that is pending.
func (d Dial) finish(ctx context.Context, s socket, pending bool) (net.Conn, error) {
	c := newConn(os.NewFile(uintptr(s), "tcp"))
	if !pending {
		return c, nil
	}
	_ = c.SetWriteDeadline(d.Deadline) // if it fails, so does the wait
	leave := context.AfterFunc(ctx, func() { _ = c.Close() })
	var refusal error
	err := c.raw.Write(func(fd uintptr) bool {
		pending, refusal = socket(fd).connect(d.To)
		return !pending
	})
	if !leave() {
		return nil, ctx.Err()
	}
	if err = cmp.Or(err, refusal, c.SetWriteDeadline(never)); err != nil {
		_ = c.Close()
		return nil, failed(err)
	}
	return c, nil
}

func failed(err error) error {
	if err == nil {
		return nil
	}
	return &net.OpError{Op: "dial", Net: "tcp", Err: err}
}
