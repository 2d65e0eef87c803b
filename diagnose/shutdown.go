package diagnose

import "time"

func (p *life) shutdown() *Shutdown {
	if p.endedIn.Hurts {
		return nil
	}
	between := func(from, to time.Duration) *float64 {
		if from.Abs() >= never || to.Abs() >= never {
			return nil
		}
		return millis(max(0, to-from))
	}
	signal := p.server.signal
	drained := max(signal, p.lastAnswered)
	if len(p.arrivals) > 0 {
		drained = never // behind a proxy, its last answer is not known
	}
	shutdown := &Shutdown{
		GraceMs: *millis(p.Grace), RoutingLagMs: between(p.deleted, p.lastRouted), PreStopMs: between(p.deleted, signal),
		DrainMs: between(signal, drained), ExitMs: between(drained, p.ended()), MarginMs: between(p.ended(), p.server.deadline),
	}
	if evidence := p.drain.evidence; evidence != nil {
		shutdown.DrainMethod, shutdown.DrainShownMs = string(evidence.method), millis(evidence.afterStop)
	}
	return shutdown
}

// survivableLag is how late a connection could reach any old pod, and still be accepted and answered.
func (j *judge) survivableLag() time.Duration {
	// A listener that is open after the signal may have no one accepting, so it counts only if one was seen to.
	lag, acceptsLate := never, firstAdmitted(j.all, func(a *Attempt) bool {
		return a.Fate == Served && !a.Reused && a.pod != nil && a.Sent > a.pod.server.signal+jitter
	}) != nil
	for _, p := range j.oldPods() {
		open := p.stopBegan()
		if acceptsLate {
			open = p.deaf()
		}
		if open < never {
			lag = min(lag, max(0, min(open, p.server.deadline-j.longest())-p.deleted))
		}
	}
	return lag
}
