package drill

import (
	"fmt"
	"time"

	"lastcall/cluster"
	"lastcall/diagnose"
	"lastcall/loadgen"
	"lastcall/observe"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// The limits of scale, which docs/scale.md lists.
const (
	maxReplicas = 1000
	// maxOpenEach leaves a sender room to hold its streams on the old pods and the new at once.
	maxOpenEach = loadgen.MaxFlights * 2 / 5
	// shortestStep is the least time that a step takes, with the wait for its new pods' traffic.
	shortestStep = time.Second
)

// demand is what a load takes: requests and fresh connections a second, and streams held open.
type demand struct {
	rate, fresh float64
	open        int
}

func (d *demand) add(c scenarios.Class, rate float64) {
	following := len(c.Chain) - 1
	if c.InTurn {
		following = 0
	}
	first := 0.5
	if c.Stream {
		first = 1
	}
	d.rate += rate * float64(1+following)
	d.fresh += rate * (first + float64(following+len(c.Asks)))
}

// asked is what the scenario's rates ask for, which the senders share.
func (p *Plan) asked() (d demand) {
	for _, c := range p.Classes {
		d.add(c, c.Rate)
	}
	return d
}

// each is one sender's demand: its share, and all of what lastcall chooses for the other classes.
func (p *Plan) each(senders, replicas int) demand {
	var d demand
	for _, c := range share(p.Classes, senders) {
		if d.add(c, c.Rate); c.Rate == 0 {
			d.add(c, loadgen.DefaultRate(c)*float64(replicas))
		}
		d.open += c.Open
	}
	return d
}

// checkScale refuses a load that is past lastcall's limits on any machine.
func (p *Plan) checkScale(replicas int) error {
	replicas = max(replicas, p.replicas())
	whole, needed := p.each(1, replicas), p.sendersNeeded(replicas)
	what := fmt.Sprintf("with %s the load has %s fresh connections a second and %s open streams, and one sender keeps up %s and %s",
		diagnose.Counted(replicas, "replica"), number(whole.fresh), number(whole.open), number(loadgen.MaxFreshRate), number(maxOpenEach))
	switch {
	case replicas > maxReplicas:
		return fmt.Errorf("the workload has %s replicas, and lastcall follows at most %s: test with fewer", number(replicas), number(maxReplicas))
	case whole.fresh-p.asked().fresh > loadgen.MaxFreshRate:
		return fmt.Errorf("%s: give each class a rate, which senders can share, or test with fewer replicas", what)
	case needed == 0:
		return fmt.Errorf("%s: lower rate or open, as there are at most %d senders", what, scenarios.MaxSenders)
	case needed > p.senders():
		return fmt.Errorf("%s: set senders to %d", what, needed)
	}
	var least time.Duration
	for _, step := range p.Steps {
		least += shortestStep + step.For
	}
	if records := p.asked().rate * least.Seconds() * float64(p.Repeat); records > timeline.MaxRecords {
		return fmt.Errorf("the steps would make %s requests or more, and %w", number(records), timeline.ErrFull)
	}
	return nil
}

// checkMachines refuses a load that the senders' nodes have no room for.
func (d *Drill) checkMachines(senders []*cluster.Agent, pods []observe.Pod) error {
	each := d.plan.each(len(senders), len(pods))
	for _, s := range senders {
		// A node tracks the connections of its own senders, and those that reach its pods.
		var loads float64
		for _, other := range senders {
			if other.Node == s.Node {
				loads++
			} else {
				loads += shareOn(s.Node, pods)
			}
		}
		if need := loads * float64(loadgen.Tracked(each.fresh, each.open, len(pods))); s.Machine.Tracked > 0 && need > float64(s.Machine.Tracked) {
			return fmt.Errorf("the node %s tracks at most %s connections, and this load needs about %s: raise its nf_conntrack_max, or lower the rate",
				s.Node, number(s.Machine.Tracked), number(need))
		}
		if need := 2 * each.open; s.Machine.Files > 0 && need > s.Machine.Files {
			return fmt.Errorf("a pod on the node %s may have %s open files, and a sender's streams need %s: add senders, or lower open",
				s.Node, number(s.Machine.Files), number(need))
		}
	}
	return nil
}

func shareOn(node string, pods []observe.Pod) (share float64) {
	for _, p := range pods {
		if p.Node == node {
			share += 1 / float64(len(pods))
		}
	}
	return share
}

func number[T int | float64](n T) string {
	return diagnose.Number(int(n))
}
