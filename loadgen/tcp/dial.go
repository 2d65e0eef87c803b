// Package tcp makes the load's connections. On Linux it does not use net.Dialer, which costs a third
// of a fresh request: it makes more system calls, and each wakes the Go runtime's monitor thread.
package tcp

import (
	"net"
	"net/netip"
	"time"
)

// Dial says how to make one connection.
type Dial struct {
	To       netip.AddrPort
	Deadline time.Time
	// SourcePort is chosen by the kernel if it is zero.
	SourcePort uint16
	// HalfOpen holds back the handshake's last ACK until there is data, or for 200 ms, so that the
	// server's application does not see the connection.
	HalfOpen bool
}

// Abort closes with a reset, which a half-open connection's server forgets without a trace.
func Abort(conn net.Conn) {
	ResetOnClose(conn)
	_ = conn.Close()
}

// ResetOnClose makes closing a connection reset it.
func ResetOnClose(conn net.Conn) {
	if c, ok := conn.(interface{ SetLinger(int) error }); ok {
		_ = c.SetLinger(0)
	}
}
