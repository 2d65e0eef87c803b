package drill

import (
	"context"
	"slices"

	"lastcall/cluster"
	"lastcall/scenarios"
)

// stepNeeds has what steps need besides changing the workloads that were deployed.
var stepNeeds = map[scenarios.StepKind]cluster.Needs{
	scenarios.Rollback: {"replicasets.apps": {"list"}, "controllerrevisions.apps": {"list"}},
	scenarios.Delete:   {"pods": {"delete"}},
	scenarios.Kill:     {"pods": {"delete"}},
	scenarios.Evict:    {"pods/eviction": {"create"}},
	scenarios.Drain:    {"pods/eviction": {"create"}, "nodes": {"get", "patch"}},
}

// checkAccess finds, before anything is put in the namespace, a permission that the run would lack halfway.
func (a *applier) checkAccess(ctx context.Context) error {
	needs := cluster.Needs{}
	for _, step := range a.plan.Steps {
		for resource, verbs := range stepNeeds[step.Kind] {
			needs.Add(resource, verbs...)
		}
	}
	if a.namespace.Attached {
		return a.namespace.CheckAccess(ctx, nil, a.plan.attachedNeeds(needs))
	}
	if a.plan.Tool != nil {
		needs.Add("secrets", "create")
	}
	if a.plan.fenced() {
		needs.Add("networkpolicies.networking.k8s.io", "create")
	}
	if a.plan.chart != nil {
		needs.Add("secrets", "create", "get", "list", "update")
	}
	adapted, _ := slices.Concat(a.plan.sets()...).Adapt(a.adaptation)
	return a.namespace.CheckAccess(ctx, adapted, needs)
}
