package diagnose

import (
	"cmp"
	"slices"
	"time"

	"lastcall/timeline"
)

const (
	starvedDoubt = "The machine was starved of CPU, and that can explain what was seen or hide a fault. Run again with less other work on it."

	// busyShare of all cores leaves kube-proxy and the pods waiting for theirs.
	busyShare = 0.93
	// stallTime is how late the sender must be woken for the whole machine to count as stalled.
	stallTime = 500 * time.Millisecond
	// arrears is how late a request must leave to show that the load has lost its schedule.
	arrears = time.Second
	// blindShare of a step with the sender kept waiting leaves too much room for a short fault to hide in.
	blindShare = 0.25
)

func (j *judge) readSamples() {
	j.samples = map[int][]timeline.Sample{}
	for _, sample := range j.Samples {
		j.samples[sample.Sender] = append(j.samples[sample.Sender], sample)
	}
	for _, samples := range j.samples {
		slices.SortStableFunc(samples, func(a, b timeline.Sample) int { return cmp.Compare(a.From, b.From) })
	}
}

// anySender reports whether something holds of one sender's samples that overlap a span.
func (j *judge) anySender(s span, holds func([]timeline.Sample) bool) bool {
	for _, samples := range j.samples {
		from, _ := slices.BinarySearchFunc(samples, s.from, func(sample timeline.Sample, at time.Duration) int { return cmp.Compare(sample.To, at) })
		to, _ := slices.BinarySearchFunc(samples, s.to, func(sample timeline.Sample, at time.Duration) int { return cmp.Compare(sample.From, at) })
		if from < to && holds(samples[from:to]) {
			return true
		}
	}
	return false
}

func (j *judge) stalled(s span) bool {
	return j.anySender(s, func(samples []timeline.Sample) bool {
		return slices.ContainsFunc(samples, func(sample timeline.Sample) bool { return sample.Late >= stallTime })
	})
}

// inArrears reports whether a request that was due in a span left far too late. A sender that
// cannot keep up with its rate may still be woken on time.
func (j *judge) inArrears(s span) bool {
	byDue := func(a Attempt, at time.Duration) int { return cmp.Compare(a.Due, at) }
	from, _ := slices.BinarySearchFunc(j.all, s.from, byDue)
	to, _ := slices.BinarySearchFunc(j.all, s.to, byDue)
	return firstAdmitted(j.all[from:max(from, to)], func(a *Attempt) bool { return a.Sent-a.Due >= arrears }) != nil
}

// starved reports whether a sender's machine had no time to spare over a span, widened to be sure of that.
func (j *judge) starved(s span) bool {
	return j.stalled(s) || j.anySender(span{s.from - time.Second/2, s.to + time.Second/2}, func(samples []timeline.Sample) bool {
		busy := 0.0
		for _, sample := range samples {
			busy += sample.Busy
		}
		return busy/float64(len(samples)) >= busyShare
	})
}

// blind reports whether a sender was kept waiting for too much of a span.
func (j *judge) blind(s span) bool {
	return j.anySender(s, func(samples []timeline.Sample) bool {
		var blind time.Duration
		for _, sample := range samples {
			blind += sample.Blind
		}
		return blind.Seconds() > blindShare*(s.to-s.from).Seconds()
	})
}

// flooded holds just after a stall. The load then catches up all at once, which a proxy's limits may not take.
func (j *judge) flooded(a *Attempt) bool {
	return j.proxied() && j.stalled(span{a.Due - time.Second, a.End})
}

// excusedByStarvation reports whether a loss is a matter of timing, on a machine that was short of time.
func (j *judge) excusedByStarvation(a *Attempt, c *cause) bool {
	var (
		timing bool
		during = span{a.Sent, a.End}
	)
	switch p := a.pod; c {
	case endpointRemovalRace:
		timing, during.from = a.Sent-p.deleted > usualRoutingLag, p.deleted
	case unexplained, readyTooEarly, badRelease:
		timing = a.Outcome == timeline.Timeout || unansweredOnReused(a.Request)
	case graceTooShort:
		timing, during.from = j.stalled(span{p.deleted, a.End}), p.deleted
	case exitWithoutDrain, keepalivePinned, drainTimeoutTooShort:
		// An idle close that was slow to be seen.
		timing = unansweredOnReused(a.Request) && a.class.Links[a.Link].Idempotent && (a.Unread || !a.class.Long && !a.isAbortedByExit())
	}
	if timing = c == unexplained && j.flooded(a) || timing && j.starved(during); timing {
		a.step.markUnreliable(starvedDoubt)
	}
	return timing
}

// isAbortedByExit holds for a request that the drain check had in flight, and that broke as the process exited.
// A server that closes connections in order to drain exits later than that.
func (a *Attempt) isAbortedByExit() bool {
	c := a.pod.server
	wasInFlight := a.Method == timeline.Burst && a.cutWithOthers() || a.pod.drain.dependenciesDelayed.holds(a.Sent) && a.Sent < c.signal-jitter
	return wasInFlight && c.exitWithin < jitter && a.End >= c.exit-jitter
}

// checkSender doubts a step in which the load could have missed something.
func (j *judge) checkSender() {
	for _, p := range j.oldPods() {
		if stop := (span{p.deleted - time.Second/2, min(p.ended(), j.end())}); j.stalled(stop) || j.inArrears(stop) {
			p.endedIn.markUnreliable("The load fell behind its schedule while a pod stopped, as the machine was starved of CPU.")
		}
	}
	for _, s := range j.steps {
		if during := (span{s.Start, s.End}); s.End != 0 && !s.Hurts && j.blind(during) && j.starved(during) {
			s.markUnreliable(starvedDoubt)
		}
	}
}
