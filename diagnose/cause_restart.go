package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lastcall/timeline"
)

var (
	livenessRestart = &cause{"liveness-restart", trigger, describeLiveness}
	oomKilled       = &cause{"oom-killed", trigger, describeOOM}
)

// ranOutOfMemory allows for the runtime, which can report the exit before it hears of the reason.
func (c *container) ranOutOfMemory() bool {
	return c.reason == oomReason || c.exitedWith(sigkillCode) && !c.killed && c.MemoryLimit != "" && c.reason == "Error"
}

// cause is nil for a plain crash.
func (r *restart) cause() *cause {
	switch {
	case r.reason == oomReason:
		return oomKilled
	case r.probe != "":
		return livenessRestart
	case r.code == sigkillCode && r.container.MemoryLimit != "":
		return oomKilled
	}
	return nil
}

func explainByRestart(a *Attempt) *cause {
	for _, r := range a.pod.restarts {
		// In an outage, wrong answers would have come with or without the restart.
		if (span{r.from - 3*jitter, r.to}).holds(a.failedAt()) && (!a.step.Hurts || !a.wrongAnswer()) {
			return r.cause()
		}
	}
	return nil
}

func (j *judge) checkRestarts() {
	for _, p := range j.pods {
		for i := range p.restarts {
			j.checkRestart(p, &p.restarts[i])
		}
	}
}

func (j *judge) checkRestart(p *life, r *restart) {
	s, c, f := j.stepAt(r.from), r.cause(), fact{pod: p, container: r.container, restart: r}
	switch {
	case c == livenessRestart && p.probeTimedOut() && j.stalled(span{r.from - usualRoutingLag*4, r.from}):
		j.blameUnlessStarved(c, s, f, true)
	case s == j.rest:
		// A service that never came up has failed if its own probe is the reason, and is otherwise untested.
		if c != nil {
			j.blame(c, s, f, c == livenessRestart && j.Setup.Healthy == 0)
		}
	case c != nil:
		j.blame(c, s, f, true)
	case p.ready == never && s.Stalled != "": // that finding tells of it
	case j.isNewRelease(p) && !s.Hurts:
		j.blame(badRelease, s, f, true)
	default:
		j.blame(unexplained, s, f, true)
	}
}

func (p *life) probeTimedOut() bool {
	return slices.ContainsFunc(p.events, func(e timeline.Event) bool {
		return e.Kind == timeline.Warning && strings.Contains(e.Text, "probe failed") && strings.Contains(e.Text, "deadline exceeded")
	})
}

func (r *restart) describe(p *life) string {
	return fmt.Sprintf("Container %q of pod %s exited with code %d and was restarted, %s after the pod was made.",
		r.container.Name, p.Name, r.code, seconds(r.from-p.created))
}

func describeLiveness(j *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	r := cmp.Or(g.restart, &p.restarts[0])
	probe := fmt.Sprintf("liveness probe (%s)", c.Liveness)
	byStartup := strings.Contains(r.probe, "startup")
	if byStartup {
		probe = fmt.Sprintf("startup probe (%s)", c.Startup)
	}
	s := j.stepAt(r.from)
	switch {
	case s.Kind == "outage":
		return fmt.Sprintf("The %s had container %q restarted %s into %s.", probe, c.Name, seconds(r.from-s.Start), s.Label),
			"Point the liveness probe at a check of the process alone. A restart does not bring a dependency back."
	case p.ready > r.from || p.listening > r.from:
		fix = fmt.Sprintf("Add a startupProbe to container %q, with failureThreshold × periodSeconds above its slowest start.", c.Name)
		if byStartup {
			fix = fmt.Sprintf("Raise failureThreshold in the startupProbe of container %q, until it covers the slowest start.", c.Name)
		} else if c.Startup != "" {
			fix = fmt.Sprintf("The startupProbe of container %q passed too soon: point it at a check that passes only once the app has started.", c.Name)
		}
		return fmt.Sprintf("The %s had container %q restarted %s after its pod was made, before it had finished starting.",
			probe, c.Name, seconds(r.from-p.created)), fix
	}
	return fmt.Sprintf("The %s had container %q restarted %s after it was ready.", probe, c.Name, seconds(r.from-p.ready)),
		"Give the liveness probe a check that neither load nor a dependency can fail, and a higher timeoutSeconds and failureThreshold."
}

func describeOOM(_ *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	when := seconds(c.exit-p.deleted) + " after its pod's deletion"
	if g.restart != nil {
		when = seconds(g.restart.from-p.created) + " after its pod was made"
	}
	if c.MemoryLimit == "" {
		return fmt.Sprintf("Container %q was killed %s, as its node ran out of memory.", c.Name, when),
			fmt.Sprintf("Set resources.requests.memory of container %q to what it needs at its peak.", c.Name)
	}
	return fmt.Sprintf("Container %q was killed for want of memory (exit code 137) %s, at a limit of %s.", c.Name, when, c.MemoryLimit),
		fmt.Sprintf("Raise resources.limits.memory of container %q above %s, or have it use less at that point.", c.Name, c.MemoryLimit)
}
