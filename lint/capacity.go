package lint

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"lastcall/manifest"
)

// replicas is 0 where capacity is not the rules' concern: no traffic, or a pod for each node.
func (w *workload) replicas() int64 {
	if !w.serves || w.GetKind() == "DaemonSet" {
		return 0
	}
	return w.relations.Replicas(w.Object)
}

func recreate(w *workload) []fault {
	strategy, _, _ := unstructured.NestedString(w.Unstructured.Object, "spec", "strategy", "type")
	if strategy != "Recreate" || w.replicas() == 0 {
		return nil
	}
	return []fault{{
		path:    "spec.strategy.type",
		message: "Recreate stops every old pod before it starts a new one, so each rollout has a time with none.",
		fix:     "Use RollingUpdate with maxUnavailable: 0.",
		// Another workload behind the same Service may carry the traffic meanwhile.
		certain: slices.ContainsFunc(w.services, func(s manifest.Object) bool { return len(w.relations.WorkloadsOf(s)) == 1 }),
	}}
}

func oneReplica(w *workload) []fault {
	if w.replicas() != 1 {
		return nil
	}
	gaps := "an eviction or a crash"
	if w.GetKind() == "StatefulSet" {
		gaps = "every rollout, eviction or crash"
	}
	return []fault{{
		path:    "spec.replicas",
		message: "There is one replica, so " + gaps + " leaves no pod to serve.",
		fix:     "Set spec.replicas, or the autoscaler's minimum, to 2 or more.",
	}}
}

// noDisruptionBudget spares a single pod, for which a budget can only block a drain or do nothing.
func noDisruptionBudget(w *workload) []fault {
	if w.replicas() < 2 || len(w.relations.BudgetsOf(w.Object)) > 0 {
		return nil
	}
	return []fault{{
		path:    "spec.selector",
		message: "No PodDisruptionBudget selects these pods, so draining nodes can evict them all at once.",
		fix:     "Add a PodDisruptionBudget with this selector and maxUnavailable: 1.",
	}}
}
