package loadgen

import (
	"time"

	"lastcall/loadgen/protocol"
)

const (
	// maxIdle is below any usual keep-alive timeout, so that a server's close is never a matter of idling.
	maxIdle = time.Second
	// A pool takes up to keptWarm connections in turn. Any more were opened for a burst or a stall,
	// and are left to go idle, or closed at once past mostIdle.
	keptWarm, mostIdle = 32, 512
	// keptWarmShort replaces keptWarm for a pool that no long class needs. Some servers, such as Puma, reserve a
	// thread for each connection that was used a moment ago, and accept no new ones once all are reserved.
	keptWarmShort = 2
)

// pooled is a kept-alive connection. A nil session is one that has carried nothing yet.
type pooled struct {
	route   *connection
	session protocol.Session
	since   time.Duration
	// recorded is the Backend of its records, once it has had one.
	recorded string
}

// take gives a connection, if more than leave are idle.
func (l *Load) take(b *backend, c *class, leave int) (pooled, bool) {
	key, warmCount := c.client.Pool(), keptWarmShort
	if c.sharesPoolWithLong {
		warmCount = keptWarm
	}
	for {
		l.mu.Lock()
		pool, now := b.pools[key], l.now()
		if len(pool) <= leave || l.forgotten(b, now) {
			l.mu.Unlock()
			return pooled{}, false
		}
		idle, rest := pool[0], pool[1:]
		if last := len(pool) - 1; last >= warmCount && now-idle.since < maxIdle {
			idle, rest = pool[last], pool[:last]
		}
		b.pools[key] = rest
		l.mu.Unlock()
		isRecent := now-idle.since < maxIdle
		if isRecent && idle.session.Usable() {
			return idle, true
		}
		if !isRecent || !l.provokeIdleClose(b, key, idle) {
			idle.session.Close()
		}
	}
}

func (l *Load) put(b *backend, c *class, idle pooled) {
	key := c.client.Pool()
	keep := b != nil && key != "" && idle.session.Usable()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !keep || b.ctx.Err() != nil || len(b.pools[key]) >= mostIdle {
		idle.session.Close()
		return
	}
	idle.since = l.now()
	b.pools[key] = append(b.pools[key], idle)
}

// awaitProbe waits for a probe to reach b, and takes its connection.
func (l *Load) awaitProbe(b *backend) (pooled, bool) {
	check := time.NewTicker(reachedLately)
	defer check.Stop()
	for {
		select {
		case c := <-b.offers:
			return pooled{route: c}, true
		case <-b.ctx.Done():
			return pooled{}, false
		case <-check.C:
		}
		l.mu.Lock()
		routed := l.routes(b, l.now())
		l.mu.Unlock()
		if !routed {
			return pooled{}, false
		}
	}
}
