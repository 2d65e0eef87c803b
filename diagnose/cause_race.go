package diagnose

import (
	"fmt"
	"slices"
	"time"
)

var (
	endpointRemovalRace = &cause{"endpoint-removal-race", direct, describeRace}
	staleRoute          = &cause{"stale-route", direct, describeStaleRoute}
)

const (
	// usualRoutingLag is the longest that kube-proxy takes to drop a pod on a machine with time to spare.
	usualRoutingLag = 1500 * time.Millisecond
	// leastSleep is the shortest preStop sleep that is advised.
	leastSleep = 3 * time.Second
)

func (j *judge) explainTurnedAway(a *Attempt) *cause {
	switch p := a.pod; {
	case j.inGap(a.Sent) && a.Sent >= p.unlisted:
		return capacityGap // with no ready endpoint, there was nowhere else to go
	case a.failedAt() < min(p.closed, p.server.exit-p.server.exitWithin)-3*jitter && a.failedAt() < p.server.signal:
		return nil
	case a.Connected && a.Sent < p.server.exit && p.server.killed && p.server.atExit(p.closed):
		return j.explainKill(p, p.server) // it waited in the backlog of a listener that never closed
	}
	return j.route.explainLate(a)
}

func (j *judge) explainByEndpoints(a *Attempt) *cause {
	if a.Sent >= a.pod.unlisted && (j.Setup.RoutingLag > usualRoutingLag || j.proxied() && j.routesLate()) {
		return staleRoute
	}
	return endpointRemovalRace
}

// routesLate reports whether a pod got connections for longer than kube-proxy would explain.
func (j *judge) routesLate() bool {
	return slices.ContainsFunc(j.pods, func(p *life) bool { return p.lastRouted-p.unlisted > usualRoutingLag })
}

// checkExposure finds a pod that stops listening so soon that only luck kept it from the race.
// A pass would not hold for the next rollout.
func (j *judge) checkExposure() {
	for _, p := range j.oldPods() {
		cushion := p.measureListenerDelay()
		if p.closed == never || cushion >= j.computeMaxRoutingLag() || !p.listedAt(p.deleted-jitter) || len(p.endedIn.failed) > 0 {
			continue
		}
		// A proxy may try another pod.
		fails := !j.proxied() && !j.withinBudget(p.endedIn)[probes]
		if j.blame(endpointRemovalRace, p.endedIn, fact{pod: p}, fails); !fails && j.starved(span{p.deleted, p.closed}) {
			p.endedIn.markUnreliable(starvedDoubt)
		}
	}
}

// computeMaxRoutingLag returns how long after a pod's deletion the route can lead a new connection to it.
func (j *judge) computeMaxRoutingLag() time.Duration {
	if j.Setup.Direct {
		return j.Setup.RoutingLag + jitter
	}
	return usualRoutingLag
}

// measureListenerDelay returns how long the listener stayed open after the pod's deletion. The pod watch can be
// late, so a sleep that ran to its end counts in full.
func (p *life) measureListenerDelay() time.Duration {
	c := p.server
	if c.Hook != "" && (c.Sleep == 0 || p.closed < c.signal-jitter || c.signal < p.deleted+c.Sleep/2) || c.Native {
		return p.closed - p.deleted
	}
	return c.Sleep + max(0, p.closed-c.signal)
}

func describeRace(j *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	routed := greatest(g.attempts, func(a *Attempt) time.Duration { return a.Sent - a.pod.deleted })
	if len(g.attempts) == 0 {
		evidence = fmt.Sprintf("Pod %s closed its listener %s after its deletion. No connection reached it after that in this run, "+
			"but the route can take %s to drop a pod.", p.Name, seconds(p.closed-p.deleted), seconds(j.computeMaxRoutingLag()))
	} else {
		late := greatest(g.attempts, func(a *Attempt) time.Duration { return a.Sent - a.pod.deaf() })
		evidence = fmt.Sprintf("New connections reached a pod for up to %s after its deletion, which was %s after it closed its listener (%s).",
			seconds(routed), seconds(late), symptoms(g.attempts))
	}
	sleep := wholeSeconds(max(leastSleep, routed+time.Second, j.Setup.RoutingLag+time.Second, min(c.Sleep, p.measureListenerDelay())+time.Second))
	switch {
	case slices.ContainsFunc(g.pods, func(p *life) bool { return p.server.hookFailed != never && !p.endedUnderHook(p.server) }):
		fix = fmt.Sprintf("Mend the preStop hook of container %q, so that it waits %d s", c.Name, sleep)
	case c.Hook == "":
		fix = fmt.Sprintf("Add lifecycle.preStop.sleep.seconds: %d to container %q", sleep, c.Name)
	default:
		fix = fmt.Sprintf("Make the preStop hook of container %q (%s) wait %d s before anything stops the server", c.Name, c.Hook, sleep)
	}
	return evidence, fix + j.graceForSleep(p, sleep) + "."
}

// graceForSleep is a clause for a fix, if a preStop sleep of so many seconds would not fit the pod's grace period.
func (j *judge) graceForSleep(p *life, sleep int) string {
	if grace := j.graceFor(time.Duration(sleep) * time.Second); grace > wholeSeconds(p.Grace) {
		return fmt.Sprintf(", and raise terminationGracePeriodSeconds to %d", grace)
	}
	return ""
}
