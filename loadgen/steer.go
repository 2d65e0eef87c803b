package loadgen

import (
	"slices"
	"time"

	"lastcall/timeline"
)

const (
	steerInterval = 20 * time.Millisecond
	// How many requests of a long class run at once on a backend, evenly staggered.
	keptLongs, freshLongs = 8, 4
	// firstGap spaces long requests until their length is known, and the first streams.
	firstGap = 300 * time.Millisecond
	// closingGap spaces the fresh ones while a backend that is stopping is still routed.
	closingGap = 150 * time.Millisecond
	// lastCallLead is how long before the expected signal the last long request is sent.
	lastCallLead = 50 * time.Millisecond
	// blockedAfter is how long short requests must have stood still to show that every worker is busy.
	blockedAfter = 200 * time.Millisecond
	silentAfter  = time.Second
)

// lane is one long class and kind of connection on one backend. Load.mu guards it.
type lane struct {
	*class
	kind      timeline.Conn
	backend   *backend
	running   int
	waiting   bool
	startedAt time.Duration
	lastCall  bool
}

// steer keeps long requests and held streams running on one backend, for as long as it takes them.
func (l *Load) steer(b *backend) {
	select {
	case <-l.measured:
	case <-b.ctx.Done():
		return
	}
	var lanes []*lane
	for _, c := range l.classes {
		switch {
		case c.Stream:
			l.tasks.Go(func() { l.holdStreams(c, b) })
		case c.Long && !l.plan.Second:
			lanes = append(lanes, &lane{class: c, kind: timeline.KeptAlive, backend: b}, &lane{class: c, kind: timeline.Fresh, backend: b})
		}
	}
	for len(lanes) > 0 && pause(b.ctx, steerInterval) {
		l.mu.Lock()
		// Where they compete for workers, the lane that has waited longest goes first.
		slices.SortStableFunc(lanes, func(a, b *lane) int { return int(a.startedAt - b.startedAt) })
		for _, n := range lanes {
			if due, lastCall := l.isDue(n, lanes); due {
				n.waiting, n.lastCall = true, n.lastCall || lastCall
				l.tasks.Go(func() { l.runLane(n, lastCall) })
			}
		}
		l.mu.Unlock()
	}
}

func (l *Load) isDue(n *lane, lanes []*lane) (due, lastCall bool) {
	b, now := n.backend, l.now()
	idle := b.pools[n.client.Pool()]
	if n.kind == timeline.Fresh || l.forgotten(b, now) {
		idle = nil
	}
	longs, starting := b.longs, false
	for _, other := range lanes {
		if other.waiting {
			longs, starting = longs+1, true
		}
	}
	switch {
	case n.waiting, len(idle) == 0 && !l.routes(b, now):
		return false, false
	case l.capacity > 0 && longs >= l.capacity:
		return false, false
	case b.stopping && !n.lastCall && (n.kind == timeline.Fresh || now >= b.signalAt-lastCallLead):
		return true, true
	case n.Rate > 0, l.capacity > 1 && longs >= l.capacity-1: // that leaves room for the last call
		return false, false
	case longs > 0 && b.answeredAt < b.longAt:
		return false, false // only a short request that got through since would show that a worker is free
	case n.usual == 0 && (starting || n.running >= keptLongs):
		return false, false
	case len(idle) > 0 && now-idle[0].since > maxIdle*3/4:
		return true, false // no short class keeps this connection warm
	}
	return now-n.startedAt >= n.gap(l.capacity), false
}

func (n *lane) gap(capacity int) time.Duration {
	if n.usual == 0 {
		return firstGap
	}
	gap := n.usual / keptLongs
	if n.kind == timeline.Fresh {
		gap = n.usual / freshLongs
	}
	if capacity > 0 {
		return max(gap, 2*n.usual/time.Duration(capacity))
	}
	if n.kind == timeline.Fresh && n.backend.stopping {
		return min(gap, closingGap)
	}
	return gap
}

func (l *Load) runLane(n *lane, lastCall bool) {
	over, ok := l.laneConnection(n, lastCall)
	now := l.now()
	l.mu.Lock()
	n.waiting = false
	if ok {
		n.running, n.startedAt = n.running+1, now
		n.backend.longAt = now
		n.backend.longs++
	}
	l.mu.Unlock()
	if !ok {
		return
	}
	l.send(n.class, n.kind, now, over)
	l.mu.Lock()
	defer l.mu.Unlock()
	n.running--
	n.backend.longs--
}

func (l *Load) laneConnection(n *lane, lastCall bool) (pooled, bool) {
	if n.kind == timeline.KeptAlive {
		// One connection is left for short requests, and one for the last call.
		leave := spare - 1
		if lastCall || !slices.ContainsFunc(l.classes, func(c *class) bool { return !c.Long && c.client.Pool() == n.client.Pool() }) {
			leave = 0
		}
		if over, ok := l.take(n.backend, n.class, leave); ok {
			return over, true
		}
	}
	l.mu.Lock()
	routed := l.routes(n.backend, l.now())
	l.mu.Unlock()
	if !routed {
		return pooled{}, false
	}
	return l.route.reach(n.backend)
}

// learn takes from an attempt that has ended what steering needs to know. Load.mu is held.
func (l *Load) learn(c *class, b *backend, record *timeline.Request) {
	switch {
	case b == nil || c.Stream:
	case !c.Long:
		b.answeredAt = max(b.answeredAt, record.Sent)
	case record.Outcome == timeline.OK && (record.Link == 0 || c.InTurn):
		if took := record.End - record.Sent; c.usual == 0 {
			c.usual = took
		} else {
			c.usual += (took - c.usual) / 8
		}
		// A short request can overtake the long one that takes the last worker, so a long silence counts too.
		blocked := b.answeredAt < b.longAt && record.End-b.longAt > blockedAfter || record.End-b.answeredAt > silentAfter
		if blocked && !l.armed.Load() {
			l.capacity = max(1, b.longs-1)
		}
	}
}
