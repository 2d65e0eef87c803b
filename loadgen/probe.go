package loadgen

import (
	"net/netip"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/loadgen/tcp"
	"lastcall/timeline"
)

const (
	probesPerBackend = 50
	maxProbeRate     = 1000
	// A probe that is later than this tells nothing of its moment, and would only hold up the requests.
	probeBacklog = 50 * time.Millisecond
)

// probeRoute sends a steady stream of connect-only probes along the route.
func (l *Load) probeRoute() {
	l.pace(l.probeRate, probeBacklog, func(due time.Duration) {
		l.run(func() { l.probe(due) })
	})
}

func (l *Load) probeRate() float64 {
	if l.crowd.Load() > 0 {
		return maxProbeRate // each stream needs a probe's connection
	}
	return min(maxProbeRate, probesPerBackend*float64(l.count(l.routes)))
}

// probe connects and hangs up, unless a request waits for a connection to the backend that it reached.
func (l *Load) probe(due time.Duration) {
	record := timeline.Request{Conn: timeline.Probe, Due: due, Sent: l.now()}
	f := &flight{kind: timeline.Probe, sent: record.Sent}
	if !l.takeOff(f) {
		return
	}
	defer l.land(f)
	c, err := l.route.dial(f, time.Now().Add(dialTimeout), true)
	record.End = l.now()
	if record.Outcome, record.Detail = protocol.Classify(err); record.Outcome == timeline.Abandoned && record.End-record.Sent < time.Second {
		return
	}
	ip := c.backendIP(l.ctx)
	b := l.reached(ip, record.Sent, err)
	if err != nil {
		record.Backend = l.recorded(ip)
		l.emit(timeline.Record{Request: &record})
		return
	}
	// A SYN that found no backend may have been sent again, so a success tells of its end.
	l.countProbe(ip, record.End)
	// A server may give up on a connection that has been silent for long.
	if b != nil && l.now()-record.Sent < 100*time.Millisecond {
		select {
		case b.offers <- c:
			return
		default:
		}
	}
	tcp.Abort(c.Conn)
}

// reached notes that the route led a connection to ip, and returns that backend if it is known.
func (l *Load) reached(ip netip.Addr, at time.Duration, err error) *backend {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.byIP[ip]
	if b != nil {
		b.reachedAt = max(b.reachedAt, at)
		if err != nil {
			b.refusedAt = max(b.refusedAt, at)
		}
	}
	return b
}

func (l *Load) countProbe(ip netip.Addr, at time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	sum := l.probes[ip]
	if sum == nil {
		sum = &timeline.Probes{First: at}
		if ip.IsValid() {
			sum.Backend = ip.String()
		}
		l.probes[ip] = sum
	}
	sum.First, sum.Last, sum.Count = min(sum.First, at), max(sum.Last, at), sum.Count+1
}

// FlushProbes records the probes that have succeeded since it was last called.
func (l *Load) FlushProbes() {
	l.mu.Lock()
	sums := l.probes
	l.probes = map[netip.Addr]*timeline.Probes{}
	l.mu.Unlock()
	for _, sum := range sums {
		l.emit(timeline.Record{Probes: sum})
	}
}
