package loadgen

import (
	"context"
	"net"
	"net/netip"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/loadgen/tcp"
)

const (
	// dialTimeout lets a probe's SYN be sent three times.
	dialTimeout = 3500 * time.Millisecond
	// attributionWait bounds the wait to hear a connection's backend. One that was turned away for
	// want of a backend is never heard of.
	attributionWait = 2 * time.Second

	// A connection that is closed in good order holds a source port for 60 s and an entry in conntrack
	// for 120 s. Past this burst and rate, connections are reset when we are done with them instead.
	orderlyBurst, orderlyRate = 6000, 100
)

// connection is a dial along the route. Conn is nil if it failed.
type connection struct {
	net.Conn
	// known is closed once ip is set, or nil if it was set from the first.
	known chan struct{}
	ip    netip.Addr
	// source is nil if the kernel chose the port.
	source *ports
	port   uint16
}

// heard says where the connection led, if that is known by now.
func (c *connection) heard() (netip.Addr, bool) {
	if c.known == nil {
		return c.ip, true
	}
	select {
	case <-c.known:
		return c.ip, true
	default:
		return netip.Addr{}, false
	}
}

// backendIP waits to hear where the connection led. It is not valid if that is never heard.
func (c *connection) backendIP(ctx context.Context) netip.Addr {
	if ip, known := c.heard(); known {
		return ip
	}
	select {
	case <-c.known:
		return c.ip
	case <-time.After(attributionWait):
	case <-ctx.Done():
	}
	return netip.Addr{}
}

// open starts a session on a connection that has carried nothing yet.
func (l *Load) open(c *class, conn *connection) protocol.Session {
	if !l.orderly.Allow() {
		tcp.ResetOnClose(conn.Conn)
	}
	return c.client.Open(conn.Conn)
}
