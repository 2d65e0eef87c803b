package drill

import (
	"context"
	"slices"
	"time"

	"lastcall/loadgen"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/timeline"
)

const (
	// soakTime is how long a new pod must have been routed to.
	soakTime = time.Second
	// calmTime with no failure shows that a step's failures are over. calmLimit bounds the wait for
	// that, which tells a pod that warms up from one that is broken.
	calmTime, calmLimit = time.Second, 10 * time.Second
	// recoveryOvertime past the recovery budget shows that requests which were sent after it hang.
	recoveryOvertime = 3 * time.Second
	// oldPodQuiet with no attempt shows that nothing reaches an old pod any more.
	oldPodQuiet = 200 * time.Millisecond
	// A request is overdue this long after half as much again as its class has ever taken.
	overdueAfter = 500 * time.Millisecond
	// hangLimit bounds the wait for an overdue request on a pod that is gone.
	hangLimit = time.Second
)

// awaitAftermath waits until the old pods' requests have ended and each new pod has had each class.
// If that never comes to pass, the verdict says so.
func (d *Drill) awaitAftermath(ctx context.Context, before []observe.Pod, progress *rollout.Progress, step timeline.Step) error {
	began, limit := d.now(), d.plan.StepTimeout+d.setup.RoutingLag
	if step.Hurts {
		limit = max(limit, d.plan.Recovery+recoveryOvertime)
	}
	return d.until(ctx, func() (bool, error) {
		d.showProgress(progress)
		pods := d.stage.Pods()
		t := d.traffic
		t.mu.Lock()
		defer t.mu.Unlock()
		gone := map[string]bool{}
		for _, p := range before {
			gone[p.IP] = !slices.ContainsFunc(pods, func(now observe.Pod) bool { return now.IP == p.IP })
		}
		calmBy := began + calmLimit
		if step.Hurts {
			calmBy = step.Acted + d.plan.Recovery + recoveryOvertime
		}
		hasTimedOut := t.at > calmBy
		done := !d.registryLags(progress, gone, calmBy) && t.at >= began && (hasTimedOut || t.hasRecovered(step, pods)) && t.landed(gone, began) &&
			!slices.ContainsFunc(pods, func(p observe.Pod) bool {
				return p.Listed && progress.IsNew(p) && !t.soaked(p.IP, step.Start, hasTimedOut)
			})
		// A proxy that has failed, and has not caught up by now, may never do so.
		stuck := t.proxied && t.failedAt > step.Start && hasTimedOut
		return done || stuck || t.at-began > limit, nil
	})
}

// landed reports whether nothing more is to be heard of the pods that are gone, or of requests that
// were overdue at a given time. t.mu is held.
func (t *traffic) landed(gone map[string]bool, at time.Duration) bool {
	var lastReached time.Duration
	for ip, isGone := range gone {
		if seen := t.backends[ip]; isGone && seen != nil {
			lastReached = max(lastReached, seen.last)
		}
	}
	return t.at-lastReached >= oldPodQuiet && !slices.ContainsFunc(t.flights, func(f loadgen.Flight) bool {
		allowed, stream := overdueAfter, f.Conn != timeline.Probe && t.classes[f.Class].Stream
		if f.Conn != timeline.Probe && !stream {
			allowed += t.longest[f.Class] * 3 / 2
		}
		switch {
		case gone[f.Backend] && f.Dialling:
			return t.at < max(at, f.Latest)+overdueAfter+hangLimit
		case gone[f.Backend]:
			return t.at < at+allowed+hangLimit
		case stream && !f.Dialling && (f.Backend != "" || t.proxied):
			return false
		}
		// Any request that the proxy had by then may be waiting for a pod that is gone.
		return f.Sent+allowed < at || t.proxied && f.Sent < lastReached
	})
}

// soaked reports whether a backend has been routed to for a while, and has served each class since a time.
// With acceptFailures, any attempt will do. t.mu is held.
func (t *traffic) soaked(backend string, since time.Duration, acceptFailures bool) bool {
	if seen := t.backends[backend]; seen == nil || t.at-seen.first < soakTime {
		return false
	}
	for i := range t.classes {
		if last := t.findLastAttempts(backend, i); last.servedAt <= since && (!acceptFailures || last.triedAt <= since) {
			return false
		}
	}
	return true
}
