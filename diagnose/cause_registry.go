package diagnose

import (
	"fmt"
	"slices"
	"time"

	"lastcall/timeline"
)

var registryRemovedLate = &cause{"registry-removed-late", root, describeLateRemoval}

// forgotten is when the callers of a registry have all dropped a pod, even from kept-alive connections.
func (j *judge) forgotten(p *life) time.Duration {
	if j.Setup.Registry == nil {
		return never
	}
	return p.unlisted + j.Setup.RoutingLag
}

// explainByRegistry is for a pod that callers still chose after it had stopped listening.
func explainByRegistry(p *life) *cause {
	if p.unlisted > p.deaf() {
		return registryRemovedLate
	}
	return staleRoute
}

// findUnread finds the spans in which the load did not know what the registry listed.
func (j *judge) findUnread() {
	const (
		// An outage is told of at intervals, and may last until the next is due.
		untilNext = 3 * time.Second
		slowRead  = 500 * time.Millisecond
	)
	for _, e := range j.events {
		switch {
		case e.Source != timeline.FromRegistry || e.At < j.Setup.Healthy:
		case e.Kind == timeline.Blind:
			j.unread = append(j.unread, span{e.At - e.Within, e.At + untilNext})
		case e.Kind == timeline.Deregistered && e.Within > slowRead:
			j.unread = append(j.unread, span{e.At - e.Within, e.At})
		}
	}
}

// listWasStale reports whether the load may have kept a pod for longer than any caller would, and then doubts the step.
func (j *judge) listWasStale(s *step, p *life, at time.Duration) bool {
	stale := p != nil && at > j.forgotten(p)+jitter ||
		slices.ContainsFunc(j.unread, func(unread span) bool { return unread.holds(at - j.Setup.RoutingLag) })
	if stale {
		s.doubt("The registry could not be read in time, so the load may have chosen pods that callers had dropped.")
	}
	return stale
}

// checkRegistry fails a pod that stopped listening while callers could choose it, even if none did.
func (j *judge) checkRegistry() {
	for _, p := range j.oldPods() {
		s, exposed := p.endedIn, len(p.listings) > 0 && p.deaf() < min(never, j.forgotten(p)-jitter)
		if exposed && len(s.failed) == 0 && !j.listWasStale(s, p, p.deaf()) {
			j.blame(explainByRegistry(p), s, fact{pod: p}, !j.withinBudget(s)[probes])
		}
	}
}

func describeLateRemoval(j *judge, g *group) (evidence, fix string) {
	p, _ := g.example()
	evidence = fmt.Sprintf("The registry listed pod %s for %s after it closed its listener", p.Name, seconds(p.unlisted-p.deaf()))
	if p.unlisted == never {
		evidence = fmt.Sprintf("The registry still listed pod %s when the run ended, %s after it closed its listener", p.Name, seconds(j.end()-p.deaf()))
	}
	return evidence + j.cacheWords(g), j.deregisterFirst(g) + " A sleep alone cannot help, as the pod is listed all through it."
}

func describeStaleRoute(j *judge, g *group) (evidence, fix string) {
	if j.Setup.Registry == nil {
		return describeRace(j, g)
	}
	p, c := g.example()
	evidence = fmt.Sprintf("Pod %s left the registry %s after its deletion, and closed its listener only %s later",
		p.Name, seconds(p.unlisted-p.deleted), seconds(p.deaf()-p.unlisted))
	if fix = j.deregisterFirst(g); p.unlisted >= c.signal {
		fix += fmt.Sprintf(" A sleep alone cannot help, as the pod deregisters only on %s.", c.signalName)
	}
	return evidence + j.cacheWords(g), fix
}

func (j *judge) cacheWords(g *group) string {
	text := fmt.Sprintf(". Callers keep its list for %s more", seconds(j.Setup.RoutingLag))
	if len(g.attempts) == 0 {
		return text + ", though none chose the pod then in this run."
	}
	return fmt.Sprintf("%s, and still chose the pod (%s).", text, symptoms(g.attempts))
}

func (j *judge) deregisterFirst(g *group) string {
	p, c := g.example()
	sleep := wholeSeconds(j.Setup.RoutingLag + time.Second)
	return fmt.Sprintf("Have the preStop hook of container %q deregister the pod first, and then sleep %d s to outlast the callers' cache%s.",
		c.Name, sleep, j.graceForSleep(p, sleep))
}

func describeEarlyEntry(g *group) (evidence, fix string) {
	_, c := g.example()
	if evidence = g.evidence; len(g.attempts) > 0 {
		evidence = fmt.Sprintf("New pods failed requests for up to %s after they registered (%s), and then served them.",
			seconds(greatest(g.attempts, func(a *Attempt) time.Duration { return a.Sent - a.pod.first(timeline.Registered, "", 0) })), symptoms(g.attempts))
	}
	return evidence, fmt.Sprintf("Have container %q register only once it has warmed up and can serve. A readiness probe does not hold back a registry's callers.", c.Name)
}
