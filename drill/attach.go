package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"lastcall/cluster"
	"lastcall/rollout"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// NewAttachedPlan is NewPlan for a workload that is in the cluster already. It only reads.
func NewAttachedPlan(ctx context.Context, scenario scenarios.Scenario, c *cluster.Cluster) (p *Plan, err error) {
	p = &Plan{Scenario: scenario}
	var namespace string
	namespace, p.Workload = p.Attached()
	touched := []string{p.Workload}
	for _, step := range p.Steps {
		if step.Kind == scenarios.Outage {
			touched = append(touched, step.Dependency)
		}
	}
	if p.manifests, err = c.ReadLive(ctx, namespace, touched...); err != nil {
		return nil, err
	}
	for _, workload := range p.manifests.Workloads() {
		if c.Permit(workload.Ref()) != nil {
			err = errors.Join(err, fmt.Errorf("the run would disrupt %s in the namespace %s, and its real traffic: pass --allow %[1]s to let it",
				workload.Ref(), namespace))
		}
	}
	if err != nil {
		return nil, err
	}
	if err := p.check(&Files{}); err != nil {
		return nil, fmt.Errorf("attaching to %s: %w", p.Attach, err)
	}
	if p.URL == "" && p.Registry == nil && p.RoutingLag == 0 && p.target.Pinning() != "" {
		p.RoutingLag, p.pinned = assumedLag, true
	}
	return p, nil
}

// enter gives the namespace that the run works in.
func (d *Drill) enter(ctx context.Context, c *cluster.Cluster) (*cluster.Namespace, error) {
	if namespace, _ := d.plan.Attached(); namespace != "" {
		return c.Attach(namespace), nil
	}
	return c.NewNamespace(ctx, d.plan.fenced())
}

// attachedNeeds is what the steps need on the user's workloads.
func (p *Plan) attachedNeeds(needs cluster.Needs) cluster.Needs {
	for _, step := range p.Steps {
		if workload := rollout.Changes(step, p.manifests, p.target.Workload); workload != nil {
			needs.AddFor(*workload, "patch")
		}
	}
	return needs
}

// past has the events that the cluster still holds from before the run, and would pass for the run's.
var past = []timeline.Kind{timeline.Restarted, timeline.ProbeKilled, timeline.Warning, timeline.PreStop, timeline.PreStopFailed}

// liveFilter passes on what may be recorded of a workload that the run did not deploy.
type liveFilter struct {
	next func(timeline.Record)
	// caughtUp is set once the observer has reported all that there was.
	caughtUp atomic.Bool
}

func (f *liveFilter) add(record timeline.Record) {
	if e := record.Event; e != nil && (e.Kind == timeline.Log || !f.caughtUp.Load() && slices.Contains(past, e.Kind)) {
		return
	}
	f.next(record)
}
