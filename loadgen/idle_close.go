package loadgen

import (
	"slices"

	"lastcall/timeline"
)

// provokeIdleClose takes a pooled connection that the server has closed unannounced, less than maxIdle after its
// last response. On a terminating backend it sends each short, non-idempotent class once on such a connection,
// as a client does while the FIN is in transit. The server never sees that request. It reports whether it took
// over the connection.
//
// The control is that no steady backend has closed a connection in that way.
func (l *Load) provokeIdleClose(b *backend, poolKey string, closed pooled) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !b.stopping {
		l.closesIdleConnections = l.closesIdleConnections || !l.armed.Load()
		return false
	}
	if l.closesIdleConnections || l.plan.Second || l.ctx.Err() != nil {
		return false
	}
	for _, c := range l.classes {
		if c.nonIdempotentLink < 0 || c.client.Pool() != poolKey || slices.Contains(b.provokedClasses, c) {
			continue
		}
		b.provokedClasses = append(b.provokedClasses, c)
		l.tasks.Go(func() {
			call := c.newCall(c.nonIdempotentLink)
			l.attempt(c, call, closed, &timeline.Request{
				Class: c.index, Link: call.Link, Conn: timeline.KeptAlive, Due: l.now(), Method: timeline.IdleClose,
			})
		})
		return true
	}
	return false
}
