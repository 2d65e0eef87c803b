package drill

import (
	"slices"

	"lastcall/criteria"
	"lastcall/loadgen"
	"lastcall/observe"
	"lastcall/timeline"
)

// isFailing reports whether a request has failed within the last calmTime.
func (t *traffic) isFailing() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.at-t.failedAt <= calmTime
}

// hasRecovered reports whether failures have stopped and each class has been served since the last one. After a
// disruption with expected loss, each pod must have served each short class, with no request overdue. t.mu is held.
func (t *traffic) hasRecovered(step timeline.Step, pods []observe.Pod) bool {
	if t.at-t.failedAt <= calmTime {
		return false
	}
	since := t.failedAt
	if step.Hurts {
		since = max(since, step.Settled)
	}
	for i := range t.classes {
		if !slices.ContainsFunc(t.sources, func(s *source) bool { return s.servedAt[i] > since }) {
			return false
		}
	}
	if !step.Hurts {
		return true
	}
	for _, capacity := range t.capacities {
		isOverdue := func(f loadgen.Flight) bool {
			return f.Class == capacity.Class && f.Conn != timeline.Probe && !f.Dialling && t.at-f.Sent > criteria.OverdueAfter(capacity.Latency)
		}
		hasNotServed := func(p observe.Pod) bool {
			return p.Listed && t.findLastAttempts(p.IP, capacity.Class).servedAt <= since
		}
		if slices.ContainsFunc(t.flights, isOverdue) || slices.ContainsFunc(pods, hasNotServed) {
			return false
		}
	}
	return true
}

// findLastAttempts gives the latest triedAt and servedAt of a class on a backend, over both kinds of connection. t.mu is held.
func (t *traffic) findLastAttempts(backend string, class int) (last tally) {
	for _, conn := range []timeline.Conn{timeline.Fresh, timeline.KeptAlive} {
		if seen := t.lanes[t.lane(backend, class, conn)]; seen != nil {
			last.triedAt, last.servedAt = max(last.triedAt, seen.triedAt), max(last.servedAt, seen.servedAt)
		}
	}
	return last
}
