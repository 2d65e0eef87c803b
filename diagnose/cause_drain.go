package diagnose

import (
	"fmt"
	"slices"
	"time"
)

var (
	exitWithoutDrain     = &cause{"exit-without-drain", direct, describeNoDrain}
	drainTimeoutTooShort = &cause{"drain-timeout-too-short", direct, describeDrainTimeout}
)

// abruptWithin is how long a server that does not drain may take to go.
const abruptWithin = 700 * time.Millisecond

// explainCut is for a request that the server accepted, and that SIGKILL did not end.
func explainCut(a *Attempt) *cause {
	p := a.pod
	began := p.stopBegan()
	switch {
	case a.End < began-3*jitter:
		return nil
	case a.cutAt()-began <= abruptWithin, p.acceptedUntilExit():
		return exitWithoutDrain
	case a.mishap == cutOnOldConnection, a.mishap == notInferred && a.Reused && a.Sent > p.closed-jitter && (a.Unread || p.pinned()):
		return keepalivePinned
	}
	return drainTimeoutTooShort
}

// cutAt is when the server let go of a request. A slow reader learns of that late.
func (a *Attempt) cutAt() time.Duration {
	return min(a.End, a.pod.server.exit)
}

// lastCut is the longest that a pod held one of the requests after it began to stop.
func (g *group) lastCut() time.Duration {
	return greatest(g.attempts, func(a *Attempt) time.Duration { return a.cutAt() - a.pod.stopBegan() })
}

// gaveUpDraining reports whether a wrong answer is how the server ends the requests that are left
// when its own time is up: they all come at one moment, well after it began to stop.
func (p *life) gaveUpDraining(a *Attempt) bool {
	return a.End-a.Sent > jitter && a.End-p.stopBegan() > abruptWithin && p.once("gave up", func() bool {
		return !slices.ContainsFunc(p.unserved, func(other *Attempt) bool {
			return other.wrongAnswer() && other.End >= p.deleted && (other.End-a.End).Abs() > jitter
		})
	})
}

func describeNoDrain(_ *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	after := g.lastCut()
	start := c.signalName
	if p.stopBegan() < c.signal-jitter {
		start = "its preStop hook stopping it"
	}
	evidence = fmt.Sprintf("Requests that container %q had accepted broke within %s of %s (%s), and it %s.",
		c.Name, seconds(after), start, symptoms(g.attempts), c.exitWords())
	if p.acceptedUntilExit() {
		evidence += " It went on accepting connections until then."
	}
	return evidence + g.describePartials(),
		fmt.Sprintf("On %s, stop accepting and wait for running requests before exiting. "+
			"If the server drains on another signal, as nginx does on SIGQUIT, make that the image's STOPSIGNAL.", c.signalName)
}

// drainTimeoutFor is a shutdown timeout, in seconds, above the slowest class and above one that was too short.
func (j *judge) drainTimeoutFor(tooShort time.Duration) int {
	return wholeSeconds(max(j.longest(), tooShort).Round(time.Second) + time.Second)
}

func describeDrainTimeout(j *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	after := g.lastCut()
	evidence = fmt.Sprintf("Container %q drained for %s after %s and then cut the requests that were left (%s), with %s of its grace period unused.",
		c.Name, seconds(after), c.signalName, symptoms(g.attempts), seconds(c.deadline-p.stopBegan()-after))
	fix = fmt.Sprintf("Raise the app's own shutdown timeout to %d s", j.drainTimeoutFor(after))
	if grace := j.graceFor(p.hookTime(c)); grace > wholeSeconds(p.Grace) {
		fix += fmt.Sprintf(", and terminationGracePeriodSeconds to %d", grace)
	}
	return evidence + g.describePartials(), fix + "."
}

// describePartials is a sentence for a finding that rests only on partial requests, or "".
func (g *group) describePartials() string {
	if len(g.attempts) == 0 || slices.ContainsFunc(g.attempts, func(a *Attempt) bool { return !a.Method.IsPartial() }) {
		return ""
	}
	return fmt.Sprintf(" lastcall kept %s in flight by sending it in two parts, which succeeds on a pod that is not terminating.", g.attempts[0].Label)
}
