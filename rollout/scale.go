package rollout

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"lastcall/manifest"
	"lastcall/scenarios"
)

func (s *Stage) scale(step scenarios.Step) (Disruption, error) {
	return Disruption{
		Label: "a scaling to " + countPods(step.Replicas),
		Act:   func(ctx context.Context) error { return s.Workload.scale(ctx, step.Replicas) },
	}, nil
}

func (w *Workload) scale(ctx context.Context, replicas int) error {
	return w.patch(ctx, types.MergePatchType, object{"spec": object{"replicas": replicas}})
}

func checkScalable(workload *manifest.Object) error {
	if workload.GetKind() == daemonSet {
		return fmt.Errorf("%s has a pod on each node, and cannot be scaled", workload.Ref())
	}
	return nil
}
