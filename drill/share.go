package drill

import (
	"cmp"
	"slices"

	"lastcall/cluster"
	"lastcall/loadgen"
	"lastcall/scenarios"
)

// senders is how many pods share the load. They start before the workload's pods can be counted.
func (p *Plan) senders() int {
	return cmp.Or(p.Senders, p.sendersNeeded(p.replicas()), 1)
}

func (p *Plan) agents() cluster.Agents {
	// Replicas count whatever the rate, for their probes.
	const heavyReplicas, heavyOpen = 13, 1000
	all := p.each(1, p.replicas())
	return cluster.Agents{Senders: p.senders(), Heavy: all.rate >= heavyRate || all.open >= heavyOpen || p.replicas() >= heavyReplicas}
}

// sendersNeeded gives zero if no number of them is enough.
func (p *Plan) sendersNeeded(replicas int) int {
	for senders := 1; senders <= scenarios.MaxSenders; senders++ {
		if each := p.each(senders, replicas); each.fresh <= loadgen.MaxFreshRate && each.open <= maxOpenEach {
			return senders
		}
	}
	return 0
}

// replicas is the maximum pod count of the workload under test: its effective replica count, or that of a scale step.
func (p *Plan) replicas() int {
	replicas := 1
	if p.target.Workload != nil {
		replicas = int(p.replicaOptions.EffectiveReplicas(p.manifests, *p.target.Workload))
	}
	for _, step := range p.Steps {
		replicas = max(replicas, step.Replicas)
	}
	return replicas
}

// share gives one sender's part of the classes. What is left to lastcall's choice is not divided.
func share(classes []scenarios.Class, senders int) []scenarios.Class {
	classes = slices.Clone(classes)
	for i := range classes {
		c := &classes[i]
		c.Rate, c.Open = c.Rate/float64(senders), (c.Open+senders-1)/senders
	}
	return classes
}
