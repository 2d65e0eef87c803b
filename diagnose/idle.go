package diagnose

import (
	"cmp"
	"slices"
	"time"

	"lastcall/timeline"
)

const (
	// roundTripTime bounds how long a close that crosses a request on the wire takes to be seen.
	roundTripTime = 10 * time.Millisecond
	// maxCloseDelay bounds how long a busy server takes to close a connection whose request it does not begin. It also
	// tells a reset for unread data from one that a server sends on purpose, to abort a request that it was working on.
	maxCloseDelay = 500 * time.Millisecond
)

// MetIdleClose reports whether the request's own record shows that the server closed a keep-alive connection without reading it.
func MetIdleClose(r *timeline.Request) bool {
	return metIdleClose(r, r.End-r.Sent)
}

func (a *Attempt) metIdleClose() bool {
	return metIdleClose(a.Request, a.End-a.Sent)
}

func metIdleClose(r *timeline.Request, waited time.Duration) bool {
	return unansweredOnReused(r) && (waited <= roundTripTime || r.Unread && waited <= maxCloseDelay)
}

func unansweredOnReused(r *timeline.Request) bool {
	return r.Reused && !r.Answered && (r.Outcome == timeline.Closed || r.Outcome == timeline.Reset)
}

// idleClosed reports whether the server closed a keep-alive connection without beginning the request on it.
// A request that it had read, and that broke along with requests that it had begun, was aborted like them.
func (a *Attempt) idleClosed() bool {
	return a.Conn != timeline.Probe && a.closedOnArrival() && (a.Unread || a.Method == timeline.IdleClose || !a.cutWithOthers())
}

// closedOnArrival holds if the server did not read the request or, at its shutdown, read it and did not begin it.
// Tomcat, aiohttp and Go's net/http all do the latter.
func (a *Attempt) closedOnArrival() bool {
	p, waited := a.pod, a.End-a.Sent
	switch {
	case !unansweredOnReused(a.Request):
		return false
	case p == nil || a.End < p.stopBegan()-jitter:
		return a.metIdleClose()
	case a.Method == timeline.IdleClose:
		return true
	case a.Unread:
		// It can wait for longer on a server that has stopped reading, or behind a request whose dependency was delayed.
		return waited <= maxCloseDelay || a.Sent >= p.stopBegan()-jitter && !p.pinned() && !p.server.killed || p.drain.dependenciesDelayed.holds(a.Sent)
	}
	// The server had stopped taking requests once its listener closed or, if it was seen to wait for others
	// after this close, from its stop signal.
	shutdownAt := p.closedFrom()
	if p.drain.lastInFlightEnd > a.End {
		shutdownAt = min(shutdownAt, p.stopBegan())
	}
	// A request that the server had begun would have been finished by then. It may have waited unread for a moment before the shutdown.
	if isOverdue := p.usualLatency[a.Class] > 0 && waited > 2*p.usualLatency[a.Class]; isOverdue {
		return waited <= maxCloseDelay && a.Sent >= shutdownAt-jitter
	}
	return waited <= maxCloseDelay && a.Sent >= shutdownAt && !p.pinned()
}

func (a *Attempt) cutWithOthers() bool {
	return a.pod != nil && slices.ContainsFunc(a.pod.cutsNear(a.End, jitter/2), func(other *Attempt) bool {
		return !other.class.Stream && !other.closedOnArrival()
	})
}

// cutsNear gives the pod's attempts that were cut less than some time from a moment.
func (p *life) cutsNear(at, within time.Duration) []*Attempt {
	if p.cuts == nil {
		p.cuts = make([]*Attempt, 0, len(p.unserved))
		for _, a := range p.unserved {
			if a.cut() {
				p.cuts = append(p.cuts, a)
			}
		}
		slices.SortFunc(p.cuts, func(a, b *Attempt) int { return cmp.Compare(a.End, b.End) })
	}
	from := func(at time.Duration) int {
		i, _ := slices.BinarySearchFunc(p.cuts, at, func(a *Attempt, at time.Duration) int { return cmp.Compare(a.End, at) })
		return i
	}
	first := from(at - within + 1)
	return p.cuts[first:max(first, from(at+within))]
}
