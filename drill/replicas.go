package drill

import (
	"fmt"
	"slices"

	"lastcall/manifest"
	"lastcall/scenarios"
)

// defaultReplicaLimit is the maximum replica count of a Deployment under test on kind, where all pods share one machine.
const defaultReplicaLimit = 3

// newReplicaOptions returns the replica settings for workload, which is nil if s selects pods by label.
func newReplicaOptions(s *scenarios.Scenario, deployed manifest.Set, workload *manifest.Object) (manifest.ReplicaOptions, error) {
	if workload == nil || s.Attach != "" {
		return manifest.ReplicaOptions{}, nil
	}
	if s.Replicas > 0 && workload.GetKind() == "DaemonSet" {
		return manifest.ReplicaOptions{}, fmt.Errorf("--replicas (replicas) needs a Deployment or StatefulSet, and %s has one pod on each node", workload.Ref())
	}
	options := manifest.ReplicaOptions{WorkloadRef: workload.Ref(), Count: int64(s.Replicas), Deployed: deployed}
	if workload.GetKind() == "Deployment" && !s.ExternalCluster && !dependsOnReplicaCount(s) {
		options.Limit = defaultReplicaLimit
	}
	return options, nil
}

// dependsOnReplicaCount reports whether the load or the steps of s are sized for the declared replica count.
func dependsOnReplicaCount(s *scenarios.Scenario) bool {
	return s.Tool != nil || s.Senders > 0 ||
		slices.ContainsFunc(s.Classes, func(c scenarios.Class) bool { return c.Rate > 0 || c.Open > 0 }) ||
		slices.ContainsFunc(s.Steps, func(step scenarios.Step) bool { return step.Kind == scenarios.Scale || step.Pods > defaultReplicaLimit })
}
