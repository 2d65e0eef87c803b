package diagnose

import (
	"slices"

	"lastcall/timeline"
)

// cause is one row of the table of causes.
type cause struct {
	name string
	rank rank
	// describe gives the evidence and the fix.
	describe func(*judge, *group) (evidence, fix string)
}

// rank orders findings. Within a rank, the one that lost most comes first.
type rank int

const (
	// trigger is what sets other causes off.
	trigger rank = iota
	root
	direct
	minor
)

// group is all that one cause explains.
type group struct {
	*cause
	// attempts is filled once share, their number, is known.
	attempts []*Attempt
	share    int
	pods     []*life
	steps    []*step
	failing  bool
	// fact is the first thing held against the cause that is not a request. It may be empty.
	fact
}

// fact is something other than a request that bears out a cause. Any field may be empty.
type fact struct {
	pod       *life
	container *container
	restart   *restart
	// evidence and fix are for a cause that has no words of its own.
	evidence, fix string
}

// provoked marks the requests that a disruption was bound to lose. It is no finding.
const provoked = "provoked"

// explain gives the cause of a lost request, or nil. The rules' order matters: each may assume that
// those before it do not hold.
func (j *judge) explain(a *Attempt) *cause {
	p := a.pod
	if p == nil {
		return j.explainUnrouted(a)
	}
	if a.placedByWitness() {
		return j.explainByWitness(a)
	}
	if c := explainByRestart(a); c != nil {
		return c
	}
	switch {
	case a.step.Hurts:
		return nil
	case j.skewed(a):
		return versionSkew
	case a.idleClosed() && (a.Method == timeline.IdleClose || !a.cutWithOthers()):
		return idleCloseRace
	case a.mishap != notInferred, a.failedAt() >= p.deleted-jitter && !p.failedSoBefore(a):
		return j.explainStopping(a)
	case j.Setup.Registry != nil && a.turnedAway() && a.failedAt() >= p.closed:
		return explainByRegistry(p) // its deletion was seen late, and no signal shows by how much
	}
	return j.explainNewPod(a)
}

func (j *judge) explainStopping(a *Attempt) *cause {
	p := a.pod
	if slices.ContainsFunc(p.containers, func(c *container) bool { return c.ranOutOfMemory() && c.atExit(a.End) }) {
		return oomKilled
	}
	if c := j.explainByContainers(a); c != nil {
		return c
	}
	switch {
	case a.turnedAway():
		return j.explainTurnedAway(a)
	case a.wrongAnswer() && !p.gaveUpDraining(a):
		return explainTeardown(a)
	case a.Outcome == timeline.Timeout && a.End < p.server.exit, a.Outcome == timeline.Garbled:
		return nil
	case p.server.killed && p.server.atExit(a.End):
		if c := j.explainKill(p, p.server); !a.class.Stream || c == signalIgnored {
			return c
		}
	}
	if a.class.Stream {
		return streamCut
	}
	return explainCut(a)
}

func (j *judge) blameLosses() {
	for _, s := range j.restAndSteps() {
		within := j.withinBudget(s)
		for a := range s.failures {
			switch {
			case a.Fate == Retryable:
				j.blameAttempt(idleCloseRace, a, false)
			case s == j.rest:
				j.blameAttempt(unexplained, a, false)
				s.markUnreliable(failsAtRest)
			default:
				j.blameLoss(a, within[a.class])
			}
		}
	}
}

func (j *judge) blameLoss(a *Attempt, withinBudget bool) {
	c := j.explain(a)
	switch {
	case c == nil && a.step.Hurts:
		a.decide(a.Fate, provoked)
		return
	case j.listWasStale(a.step, a.pod, a.Sent):
		j.blameAttempt(unexplained, a, false)
		return
	case j.noise[a.signature()] && (c == nil || c == badRelease || c == readyTooEarly || c == teardownBeforeDrain):
		if !withinBudget {
			a.step.markUnreliable(failsAtRest)
		}
		j.blameAttempt(unexplained, a, false)
		return
	case c == nil:
		c = unexplained
	}
	j.blameAttempt(c, a, !withinBudget && a.End < a.step.unwatched && !j.excusedByStarvation(a, c))
}

func (j *judge) blameAttempt(c *cause, a *Attempt, fails bool) {
	j.group(c, a.step, a.pod, fails).share++
	a.decide(a.Fate, c.name)
}

func (j *judge) fillGroups() {
	for _, g := range j.groups {
		g.attempts = make([]*Attempt, 0, g.share)
	}
	for _, s := range j.restAndSteps() {
		for a := range s.failures {
			if i := slices.IndexFunc(j.groups, func(g *group) bool { return g.name == a.Cause }); i >= 0 {
				j.groups[i].attempts = append(j.groups[i].attempts, a)
			}
		}
	}
}

// blame holds a fact against a cause.
func (j *judge) blame(c *cause, s *step, f fact, fails bool) {
	fails = fails && s.unwatched == never // facts rest on the times of events
	wasFailing := slices.ContainsFunc(j.groups, func(g *group) bool { return g.cause == c && g.failing })
	if g := j.group(c, s, f.pod, fails); g.fact == (fact{}) && (fails || !wasFailing) || fails && !wasFailing {
		g.fact = f
	}
}

// blameUnlessStarved is blame for a matter of timing. On a starved machine it warns, and doubts the step.
func (j *judge) blameUnlessStarved(c *cause, s *step, f fact, starved bool) {
	if j.blame(c, s, f, !starved); starved {
		s.markUnreliable(starvedDoubt)
	}
}

func (j *judge) group(c *cause, s *step, p *life, fails bool) *group {
	i := slices.IndexFunc(j.groups, func(g *group) bool { return g.cause == c })
	if i < 0 {
		i, j.groups = len(j.groups), append(j.groups, &group{cause: c})
	}
	g := j.groups[i]
	if p != nil && !slices.Contains(g.pods, p) {
		g.pods = append(g.pods, p)
	}
	if !slices.Contains(g.steps, s) {
		g.steps = append(g.steps, s)
	}
	if fails {
		g.failing, s.failed[c] = true, true
	}
	return g
}

// example is the pod, and its container, that a finding's figures are taken from.
func (g *group) example() (*life, *container) {
	p := g.pod
	if p == nil {
		p = g.pods[0]
	}
	if g.container != nil {
		return p, g.container
	}
	return p, p.server
}

// stated describes a cause in the words of its first fact.
func stated(_ *judge, g *group) (evidence, fix string) {
	return g.evidence, g.fix
}
