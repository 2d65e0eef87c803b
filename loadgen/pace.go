package loadgen

import (
	"time"

	"lastcall/timeline"
)

// Rates are for each backend and each kind of connection, in requests a second.
const (
	shortRate  = 20
	streamRate = 2
	// leastKeptRate stops a class with a low rate from letting its connections idle.
	leastKeptRate = 3
)

// spare is how many idle connections a backend's pool keeps for long requests, since it can get no
// more once the route has dropped it.
const spare = 3

// startClass starts the traffic that follows a schedule. The rest is steered for each backend.
func (l *Load) startClass(c *class) {
	fresh := func(due time.Duration) {
		l.run(func() { l.send(c, timeline.Fresh, due, pooled{}) })
	}
	kept := func(due time.Duration) {
		l.run(func() { l.sendKept(c, due) })
	}
	perBackend := func(rate float64) func() float64 {
		return func() float64 { return rate * float64(l.count(l.routes)) }
	}
	perReachable := func(rate float64) float64 { return rate * float64(l.count(l.reachable(c))) }
	var freshRate, keptRate func() float64
	switch {
	case l.plan.Only == timeline.KeptAlive:
		keptRate = func() float64 { return c.Rate }
	case l.plan.Only == timeline.Fresh, c.Stream && c.Rate > 0:
		freshRate = func() float64 { return c.Rate }
	case c.Stream:
		freshRate = perBackend(streamRate)
	case c.Rate > 0:
		freshRate = func() float64 { return c.Rate / 2 }
		keptRate = freshRate
		if !c.Long {
			keptRate = func() float64 { return max(c.Rate/2, perReachable(leastKeptRate)) }
		}
	case c.Long:
		return
	default:
		freshRate = perBackend(c.capacity.Rate / 2)
		keptRate = func() float64 { return perReachable(l.computeKeepAliveRate(c)) }
	}
	if freshRate != nil {
		l.tasks.Go(func() { l.pace(freshRate, skipNone, fresh) })
	}
	if keptRate != nil {
		l.tasks.Go(func() { l.pace(keptRate, skipNone, kept) })
	}
}

// computeKeepAliveRate returns the keep-alive half of a short class's default rate, for each backend.
func (l *Load) computeKeepAliveRate(c *class) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.keepsAlive {
		return max(c.capacity.Rate/2, minKeepAliveRate)
	}
	return c.capacity.Rate / 2
}

// reachable fits the backends that a kept-alive request of the class can be sent to.
func (l *Load) reachable(c *class) fitness {
	return func(b *backend, now time.Duration) bool {
		return l.routes(b, now) || !l.forgotten(b, now) && len(b.pools[c.client.Pool()]) > 0
	}
}

// sendKept sends a request to the backend whose turn it is: on an idle connection, or else on a new one.
func (l *Load) sendKept(c *class, due time.Duration) {
	var over pooled
	if b := l.nextInTurn(c); b != nil {
		over = l.keptConnection(b, c, &due)
	}
	l.send(c, timeline.KeptAlive, due, over)
}

// keptConnection finds a connection to b, or gives none if the request should dial for itself. The
// wait for a probe to reach b is not the service's, so it moves due.
func (l *Load) keptConnection(b *backend, c *class, due *time.Duration) pooled {
	l.mu.Lock()
	idle := len(b.pools[c.client.Pool()])
	grow := idle == 0 || c.sharesPoolWithLong && !c.Long && idle <= spare
	open := grow && !b.opening[c] && l.routes(b, l.now())
	if open {
		b.opening[c] = true
	}
	l.mu.Unlock()
	if !open {
		over, _ := l.take(b, c, 0)
		return over
	}
	began := l.now()
	over, _ := l.route.reach(b)
	*due += l.now() - began
	l.mu.Lock()
	b.opening[c] = false
	l.mu.Unlock()
	return over
}
