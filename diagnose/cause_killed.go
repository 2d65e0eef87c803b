package diagnose

import (
	"fmt"
	"slices"
	"time"
)

var (
	graceTooShort = &cause{"grace-too-short", direct, describeShortGrace}
	exitHangs     = &cause{"exit-hangs", direct, describeHang}
)

// checkExits fails a container that was killed as it stopped, whether or not anything was lost.
func (j *judge) checkExits() {
	for _, p := range j.oldPods() {
		for _, c := range p.containers {
			switch {
			case c.ranOutOfMemory():
				j.blame(oomKilled, p.endedIn, fact{pod: p, container: c}, true)
			case c.killed && (c == p.server || !c.Native || !p.server.killed): // else the server left it no time
				j.blameUnlessStarved(j.explainKill(p, c), p.endedIn, fact{pod: p, container: c}, j.stalled(span{p.deleted, c.exit}))
			}
		}
	}
}

// explainKill says why a container was still running at its deadline.
func (j *judge) explainKill(p *life, c *container) *cause {
	if c.killedFor == nil {
		c.killedFor = j.findKillCause(p, c)
	}
	return c.killedFor
}

func (j *judge) findKillCause(p *life, c *container) *cause {
	cutAtKill := func(stream bool) bool {
		return slices.ContainsFunc(p.unserved, func(a *Attempt) bool {
			return (a.cut() || a.wrongAnswer()) && !a.turnedAway() && !a.closedOnArrival() && a.class.Stream == stream &&
				a.Sent < c.exit && c.atExit(a.End)
		})
	}
	// One that answered a moment ago had only just finished.
	busy := cutAtKill(false) || j.cutWorkOn(p) || !cutAtKill(true) && c.exit-p.lastAnswered < time.Second/2
	switch {
	case p.hookTime(c) >= p.Grace-jitter && p.Grace > time.Second:
		return preStopExhaustsGrace
	case j.ignoredSignal(p, c):
		return signalIgnored
	case c == p.server && p.pinned():
		return keepalivePinned
	case j.hookExhaustsGrace(p, c, busy):
		return preStopExhaustsGrace
	case busy:
		return graceTooShort
	case cutAtKill(true):
		return streamCut
	}
	return exitHangs
}

// graceFor is a grace period, in seconds, that leaves the slowest class time to finish after a hook.
func (j *judge) graceFor(hook time.Duration) int {
	return wholeSeconds(hook.Round(time.Second) + j.longest().Round(time.Second)*5/4 + max(2*time.Second, j.Setup.MinMargin))
}

func describeShortGrace(j *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	evidence = fmt.Sprintf("Container %q was still draining when it was killed, %s after %s, at the end of a grace period of %s.",
		c.Name, seconds(c.exit-c.signal), c.signalName, seconds(p.Grace))
	if j.longest() > time.Second {
		evidence += fmt.Sprintf(" The slowest requests take %s.", seconds(j.longest()))
	}
	return evidence + g.describePartials(), fmt.Sprintf("Raise terminationGracePeriodSeconds from %d to %d.",
		wholeSeconds(p.Grace), max(j.graceFor(p.hookTime(c)), wholeSeconds(p.Grace)+2))
}

func describeHang(_ *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	return fmt.Sprintf("Container %q had nothing left to serve for %s, yet ran on until SIGKILL, %s after %s.",
			c.Name, seconds(c.exit-max(p.lastAnswered, c.signal)), seconds(c.exit-c.signal), c.signalName),
		"Find what keeps the process alive once it has drained, such as a thread, a timer or a pool that is never closed. " +
			"A longer grace period helps only if that is work with an end."
}
