package diagnose

import (
	"fmt"
	"time"

	"lastcall/timeline"
)

var (
	preStopFailed        = &cause{"prestop-failed", trigger, describeFailedHook}
	preStopExhaustsGrace = &cause{"prestop-exhausts-grace", root, describeLongHook}
)

func (j *judge) checkHooks() {
	for _, p := range j.oldPods() {
		for _, c := range p.containers {
			if c.hookFailed != never && !p.endedUnderHook(c) {
				j.blame(preStopFailed, p.endedIn, fact{pod: p, container: c}, true)
			}
		}
	}
}

// endedUnderHook holds for a hook that stopped its container and was still waiting for that. It dies
// with the container, and the kubelet calls that a failure.
func (p *life) endedUnderHook(c *container) bool {
	failed := min(c.signal, c.hookFailed)
	if e := p.find(timeline.Exit, c.Name, c.exit); e != nil && e.Source == timeline.FromRuntime && (c.signalInferred || c.exit < c.signal) {
		return true // the runtime saw it exit before a stop signal could reach it
	}
	if c == p.server {
		return p.closed < failed-jitter && c.atExit(failed) || c.exit < failed && c.exit-p.deleted > time.Second
	}
	return c.exit < failed
}

func describeFailedHook(_ *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	return fmt.Sprintf("The preStop hook of container %q (%s) failed, so %s came %s after the deletion.",
			c.Name, c.Hook, c.signalName, seconds(min(c.signal, c.hookFailed)-p.deleted)),
		fmt.Sprintf("Use lifecycle.preStop.sleep.seconds: %d, which needs no shell or program in the image. "+
			"If the hook has other work, check that the image has what it runs.", wholeSeconds(max(leastSleep, c.Sleep)))
}

// hookTime is how long a container's preStop hook ran.
func (p *life) hookTime(c *container) time.Duration {
	if c.Hook == "" {
		return 0
	}
	return min(c.signal-p.deleted, p.Grace)
}

// hookExhaustsGrace holds if the hook left next to nothing, or if a shorter one would have left enough.
func (j *judge) hookExhaustsGrace(p *life, c *container, busy bool) bool {
	hook := p.hookTime(c)
	return hook > time.Second && hook >= p.Grace-1500*time.Millisecond ||
		busy && hook > leastSleep+time.Second/2 && hook >= p.Grace/2 && j.longest()+usualRoutingLag < p.Grace
}

func describeLongHook(j *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	hook := p.hookTime(c)
	evidence = fmt.Sprintf("The preStop hook of container %q took %s of the grace period of %s, and SIGKILL came %s after %s.",
		c.Name, seconds(hook), seconds(p.Grace), seconds(c.exit-c.signal), c.signalName)
	fix = fmt.Sprintf("Raise terminationGracePeriodSeconds to %d", j.graceFor(max(hook, c.Sleep)))
	if hook > leastSleep+time.Second/2 {
		fix += ", or shorten the hook"
	}
	return evidence, fix + ": the hook's time counts against the grace period."
}
