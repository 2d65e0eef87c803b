package loadgen

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"time"

	"lastcall/loadgen/tcp"
)

var errNoBackend = &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("no backend is ready")}

// route is what sets one way to the backends apart from the others.
type route struct {
	// dial opens a connection along it. With halfOpen, the server's application does not see it until
	// something is written. f may be nil.
	dial func(f *flight, deadline time.Time, halfOpen bool) (*connection, error)
	// reach gets a new connection to b. It gives up when b is no longer routed.
	reach     func(b *backend) (pooled, bool)
	attribute func(sourcePort uint16, ip netip.Addr)
	// via, if set, is dialled in place of any backend.
	via netip.AddrPort
	// blind says that a connection tells nothing of the backends, so no probe takes it and no record names one.
	blind bool
}

func (l *Load) chooseRoute() route {
	switch {
	case l.plan.Proxy.IsValid():
		return l.proxyRoute()
	case l.plan.Service.IsValid():
		return l.serviceRoute()
	}
	return route{dial: l.dialAny, reach: l.awaitProbe, attribute: func(uint16, netip.Addr) {}}
}

// Attribute says which backend the Service chose for the connection from a source port. Behind a
// proxy, it says that the proxy has connected to one.
func (l *Load) Attribute(sourcePort uint16, ip netip.Addr) {
	l.route.attribute(sourcePort, ip)
}

// dialAny picks one of the routed backends itself.
func (l *Load) dialAny(f *flight, deadline time.Time, halfOpen bool) (*connection, error) {
	var address netip.AddrPort
	if b := l.pick(l.routes); b != nil {
		address = b.address
	}
	return l.dialBackend(f, address, deadline, halfOpen)
}

func (l *Load) dialBackend(f *flight, address netip.AddrPort, deadline time.Time, halfOpen bool) (c *connection, err error) {
	c = &connection{ip: address.Addr()}
	l.follow(f, c)
	if address = cmp.Or(l.route.via, address); !address.IsValid() {
		return c, cmp.Or(l.ctx.Err(), error(errNoBackend)) // stopping drops every backend
	}
	c.Conn, err = tcp.Dial{To: address, Deadline: deadline, HalfOpen: halfOpen}.Connect(l.ctx)
	return c, err
}

// recorded is the Backend of a record whose connection was for ip.
func (l *Load) recorded(ip netip.Addr) string {
	if !ip.IsValid() || l.route.blind {
		return ""
	}
	return ip.String()
}
