package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

var capacityGap = &cause{"capacity-gap", root, describeGap}

// findGaps finds the spans, after the service was healthy, in which it had no ready endpoint.
func (j *judge) findGaps() {
	listed, from := 0, never
	add := func(to time.Duration) {
		// One change to an EndpointSlice can remove a pod and add another.
		if from < to && from > j.Setup.Healthy && j.Setup.Healthy > 0 {
			j.gaps = append(j.gaps, span{from, to})
		}
	}
	for _, e := range j.events {
		switch e.Kind {
		case j.route.on:
			if listed++; listed == 1 {
				add(e.At)
			}
		case j.route.off:
			if listed--; listed == 0 {
				from = e.At
			}
		}
	}
	if listed == 0 {
		add(j.end())
	}
}

// inGap allows for the route, which learns of a new endpoint late.
func (j *judge) inGap(at time.Duration) bool {
	return slices.ContainsFunc(j.gaps, func(gap span) bool { return span{gap.from - jitter, gap.to + 2*usualRoutingLag}.holds(at) })
}

// explainUnrouted is for a request that reached no pod.
func (j *judge) explainUnrouted(a *Attempt) *cause {
	if (!a.Connected || j.proxied() || a.class.Imported) && j.inGap(a.Sent) && !a.step.Hurts {
		return capacityGap
	}
	return nil
}

func (j *judge) checkGaps() {
	for _, gap := range j.gaps {
		s := j.stepAt(gap.from)
		if s.Hurts || s == j.rest {
			continue
		}
		i := slices.IndexFunc(j.pods, func(p *life) bool {
			return slices.ContainsFunc(p.listings, func(listed span) bool { return listed.to == gap.from })
		})
		if i < 0 {
			continue
		}
		last := j.pods[i]
		j.blameUnlessStarved(capacityGap, s, fact{pod: last}, last.deleted > gap.from+time.Second && last.probeTimedOut() && j.starved(gap))
	}
}

func describeGap(j *judge, g *group) (evidence, fix string) {
	s := g.steps[0]
	gap := j.gaps[max(0, slices.IndexFunc(j.gaps, func(gap span) bool { return gap.from >= s.Start }))]
	evidence = fmt.Sprintf("The %s had no %s for %s, from %s into %s.", j.route.lister, j.route.item,
		seconds(gap.to-gap.from), seconds(gap.from-s.Start), s.Label)
	setup := j.Setup
	switch {
	case setup.Registry != nil && slices.ContainsFunc(j.pods, func(p *life) bool { return p.ready < gap.from && p.deleted > gap.from+time.Second }):
		return evidence, "A pod was Ready but not registered. Have the readiness probe pass only once the pod is in the registry, or set minReadySeconds."
	case g.pod != nil && g.pod.deleted > gap.from+time.Second:
		return evidence, fmt.Sprintf("Pod %s stopped being ready although it had not been deleted: see why its readiness probe failed.", g.pod.Name)
	case setup.Replicas == 1 && (s.Kind == "evict" || s.Kind == "drain"):
		return evidence, "Run at least 2 replicas, and add a PodDisruptionBudget with maxUnavailable: 1."
	case s.Kind == "evict" || s.Kind == "drain":
		return evidence, "Add a PodDisruptionBudget with maxUnavailable: 1 for these pods."
	case s.Kind == "delete" || s.Kind == "scale":
		return evidence, "Run more replicas than are taken away at once."
	case setup.Strategy == "Recreate":
		return evidence, "Change strategy.type from Recreate to RollingUpdate, with maxSurge: 1 and maxUnavailable: 0."
	case setup.Replicas == 1 && strings.HasPrefix(setup.Workload, "statefulset/"):
		return evidence, "Run at least 2 replicas: a StatefulSet stops a pod before it starts its successor."
	}
	return evidence, fmt.Sprintf("The rollout may take away %d of %s at once: set rollingUpdate.maxUnavailable: 0 and maxSurge: 1.",
		setup.MaxUnavailable, Counted(setup.Replicas, "pod"))
}
