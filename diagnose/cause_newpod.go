package diagnose

import (
	"fmt"
	"slices"
	"time"

	"lastcall/timeline"
)

var (
	readyTooEarly = &cause{"ready-too-early", direct, describeEarlyReady}
	badRelease    = &cause{"bad-release", root, describeBadRelease}
)

const (
	// warmUpBegins is how soon after its first connection a pod that is not ready shows it.
	warmUpBegins = 5 * time.Second
	// healedAfter with no failure shows that a pod has warmed up.
	healedAfter = 800 * time.Millisecond
)

// explainNewPod tells a pod that needs more time from a release that is broken.
func (j *judge) explainNewPod(a *Attempt) *cause {
	p := a.pod
	if p.bornIn == nil {
		return nil
	}
	early := p.once("fails early", func() bool { return p.failures().from-p.firstRouted < warmUpBegins })
	switch {
	case len(p.restarts) == 0 && early && p.once("warms up", func() bool { return j.warmsUp(p) }):
		return readyTooEarly
	case j.isNewRelease(p) && (len(p.restarts) > 0 || !p.once("healed", p.healed)):
		return badRelease
	}
	return nil
}

func (j *judge) isNewRelease(p *life) bool {
	return p.bornIn != nil && slices.ContainsFunc(j.pods, func(old *life) bool {
		return old.created < p.bornIn.Start && old.deleted > p.bornIn.Start && old.Revision != p.Revision
	})
}

// warmsUp reports whether the pod got over its failures, or another of its revision that was watched
// for longer did. A service that also began with failures at its deploy is taken to do the same.
func (j *judge) warmsUp(p *life) bool {
	failingFor := p.failures().to - p.firstRouted
	return p.once("healed", p.healed) || slices.ContainsFunc(j.pods, func(other *life) bool {
		failed := other.failures()
		return other != p && failed.from != never && (other.Revision == p.Revision || other.bornIn == nil) &&
			failed.to-other.firstRouted > failingFor-time.Second && other.once("healed", other.healed) && other.firstFailure().Outcome == p.firstFailure().Outcome
	})
}

func (p *life) failedInService(a *Attempt) bool {
	return a.Outcome != timeline.OK && a.Outcome != timeline.Abandoned && a.failedAt() < p.deleted-jitter && !a.metIdleClose()
}

func (p *life) firstFailure() *Attempt {
	if i := slices.IndexFunc(p.unserved, p.failedInService); i >= 0 {
		return p.unserved[i]
	}
	return &Attempt{Form: &Form{Request: &timeline.Request{}}}
}

// failures spans the sending of the attempts that failed before the pod's deletion.
func (p *life) failures() span {
	failed := span{never, -never}
	for _, a := range p.unserved {
		if p.failedInService(a) {
			failed.from, failed.to = min(failed.from, a.Sent), max(failed.to, a.Sent)
		}
	}
	return failed
}

// healed reports whether each class that failed then worked, for longer than chance would explain.
func (p *life) healed() bool {
	const expectedFailures = 5
	type tally struct{ failed, during, after int }
	last, tallies, lastServed := p.failures().to, map[string]*tally{}, -never
	for _, a := range p.attempts {
		if tallies[a.ClassName] == nil {
			tallies[a.ClassName] = &tally{}
		}
		switch t := tallies[a.ClassName]; {
		case a.Sent > last && a.Outcome == timeline.OK:
			t.after, lastServed = t.after+1, max(lastServed, a.Sent)
		case a.Sent <= last:
			if t.during++; a.wrongAnswer() || a.cut() && !a.turnedAway() && p.failedInService(a) {
				t.failed++
			}
		}
	}
	expected, failed := 0.0, false
	for _, t := range tallies {
		if t.failed > 0 {
			expected, failed = max(expected, float64(t.failed*t.after)/float64(t.during)), true
		}
	}
	return lastServed-last >= healedAfter && (!failed || expected >= expectedFailures)
}

// failedSoBefore reports whether a deleted pod was already giving this failure, so that its stopping is not to blame.
func (p *life) failedSoBefore(a *Attempt) bool {
	if p.failedBefore == nil {
		p.failedBefore = map[signature]bool{}
		for _, other := range p.unserved {
			if (span{p.deleted - 2*time.Second, p.deleted - jitter}).holds(other.End) {
				p.failedBefore[other.signature()] = true
			}
		}
	}
	return a.wrongAnswer() && p.failedBefore[a.signature()]
}

// checkLapses fails a pod whose listener was closed for a moment while it was routed to, even if no request met that.
func (j *judge) checkLapses() {
	for _, p := range j.pods {
		for _, lapse := range p.lapses {
			s := j.stepAt(lapse.from)
			routed := p.firstRouted < lapse.from && lapse.from < p.lastRouted
			met := slices.ContainsFunc(p.unserved, func(a *Attempt) bool {
				return a.Fate == Lost && span{lapse.from - time.Second, lapse.to}.holds(a.failedAt())
			})
			if s == j.rest || s.Hurts || !routed || met {
				continue
			}
			c := unexplained
			if p.bornIn != nil && lapse.from-p.firstRouted < warmUpBegins {
				c = readyTooEarly
			}
			j.blame(c, s, fact{pod: p, evidence: fmt.Sprintf("Pod %s refused connections for %s while it was routed to, %s after it was ready.",
				p.Name, seconds(lapse.to-lapse.from), seconds(lapse.from-p.ready))}, true)
		}
	}
}

func describeEarlyReady(j *judge, g *group) (evidence, fix string) {
	return j.route.describeEarlyReady(g)
}

func describeEarlyEndpoint(g *group) (evidence, fix string) {
	_, c := g.example()
	if evidence = g.evidence; len(g.attempts) > 0 {
		evidence = fmt.Sprintf("New pods failed requests for up to %s after they were Ready (%s), and then served them.",
			seconds(greatest(g.attempts, func(a *Attempt) time.Duration { return a.Sent - a.pod.ready })), symptoms(g.attempts))
	}
	if c.Readiness == "" {
		return evidence, fmt.Sprintf("Add a readinessProbe to container %q. With none, a pod is Ready as soon as its process starts.", c.Name)
	}
	return evidence, fmt.Sprintf("Make the readiness probe of container %q (%s) pass only once the app has warmed up and can serve.", c.Name, c.Readiness)
}

func describeBadRelease(_ *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	if len(g.attempts) > 0 {
		i := max(0, slices.IndexFunc(g.attempts, func(a *Attempt) bool { return a.Conn != timeline.Probe }))
		evidence = fmt.Sprintf("Pods of revision %s failed %s, which the old revision served (%s), and still did so %s after they were Ready. ",
			p.Revision, g.attempts[i].Label, symptoms(g.attempts),
			seconds(greatest(g.attempts, func(a *Attempt) time.Duration { return a.Sent - a.pod.ready })))
	}
	if g.restart != nil {
		evidence += g.restart.describe(p)
	}
	return sentence(evidence), fmt.Sprintf("Roll back. Then mend the release (%s), and have its readiness probe fail when it cannot serve.", c.Image)
}
