package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/observe"
	"lastcall/scenarios"
)

// drain cordons a node and evicts the run's own pods from it. Those of other namespaces stay.
func (s *Stage) drain(step scenarios.Step) (Disruption, error) {
	if len(s.Namespace.Nodes) < 2 {
		return Disruption{}, errors.New("the cluster has one node, so there is nowhere to drain to: " +
			"make it with `lastcall cluster up --workers 2`")
	}
	node := step.Node
	if node == "" {
		node = busiestNode(s.Pods())
	}
	pods := slices.DeleteFunc(s.AllPods(), func(p observe.Pod) bool {
		owner := metav1.GetControllerOf(p.Object)
		return p.Object.Spec.NodeName != node || owner != nil && owner.Kind == daemonSet
	})
	if !slices.ContainsFunc(pods, func(p observe.Pod) bool { return p.Tested }) {
		return Disruption{}, fmt.Errorf("a drain of the node %s would evict none of the workload's pods", node)
	}
	cordoned := false
	uncordon := func(ctx context.Context) error {
		if !cordoned {
			return nil
		}
		err := s.Namespace.Cordon(ctx, node, false)
		cordoned = err != nil
		return err
	}
	return Disruption{Label: "a drain of " + node, Finish: uncordon, Act: func(ctx context.Context) error {
		before, err := s.Namespace.Client.CoreV1().Nodes().Get(ctx, node, metav1.GetOptions{})
		if err != nil {
			return err
		}
		cordoned = !before.Spec.Unschedulable
		s.Namespace.OnRemove(uncordon)
		if cordoned {
			if err := s.Namespace.Cordon(ctx, node, true); err != nil {
				return err
			}
		}
		return s.evictAll(ctx, pods)
	}}, s.Namespace.Permit("node/" + node)
}

func busiestNode(pods []observe.Pod) (busiest string) {
	load := map[string]int{}
	for _, p := range pods {
		if load[p.Node]++; load[p.Node] > load[busiest] {
			busiest = p.Node
		}
	}
	return busiest
}
