package loadgen

import (
	"net/netip"
	"sync/atomic"
	"time"

	"lastcall/timeline"
)

const (
	// Source ports are taken in turn from below the kernel's own range, so that a port names one
	// connection for as long as possible.
	firstPort, portCount = 2048, 30720

	// conntrack takes a new SYN for part of an old connection that the server reset or never answered. It
	// would go unannounced to that same backend, which may be gone. These outlast such entries.
	restAfterReset, restAfterSilence = 12 * time.Second, 125 * time.Second
)

// MaxFreshRate is the most fresh connections a second that one Load keeps up, beside its probes. At that
// rate a source port comes round every 8 s, by when its last dial has ended and been attributed.
const MaxFreshRate = 2500

// ports are the source ports of the connections to a Service.
type ports struct {
	began time.Time
	next  atomic.Uint32
	// waiting holds the connections whose backend is not known yet.
	waiting [portCount]atomic.Pointer[connection]
	// freeAt is the time since began until which a port is passed over.
	freeAt [portCount]atomic.Int64
}

// take moves on by stride, and gives a connection yet to be dialled from the first free port, or nil if none is.
func (p *ports) take(stride uint32) *connection {
	now := time.Since(p.began)
	for range portCount {
		slot := p.next.Add(stride) % portCount
		if stride = 1; p.freeAt[slot].Load() <= int64(now) {
			c := &connection{known: make(chan struct{}), source: p, port: uint16(firstPort + slot)}
			p.keep(c.port, attributionWait)
			p.waiting[slot].Store(c)
			return c
		}
	}
	return nil
}

func (p *ports) keep(port uint16, span time.Duration) {
	p.freeAt[port-firstPort].Store(int64(time.Since(p.began) + span))
}

func (p *ports) attribute(sourcePort uint16, ip netip.Addr) {
	if slot := int(sourcePort) - firstPort; slot >= 0 && slot < portCount {
		if c := p.waiting[slot].Swap(nil); c != nil {
			c.ip = ip
			close(c.known)
		}
	}
}

// rest keeps the connection's port from others for as long as an attempt's outcome calls for. One
// that stays open may yet be reset.
func (c *connection) rest(outcome timeline.Outcome, staysOpen bool) {
	switch {
	case c.source == nil:
	case outcome == timeline.Timeout, outcome == timeline.Unreachable:
		c.source.keep(c.port, restAfterSilence)
	case staysOpen, outcome == timeline.Reset, outcome == timeline.StreamCut:
		c.source.keep(c.port, restAfterReset)
	}
}
