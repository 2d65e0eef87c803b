package rollout

import (
	"cmp"
	"context"
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/observe"
	"lastcall/scenarios"
)

func (s *Stage) delete(step scenarios.Step) (Disruption, error) {
	pods, err := s.pick(cmp.Or(step.Pods, 1))
	return Disruption{Label: "the deletion of " + countPods(len(pods)), Act: s.deleting(pods, metav1.DeleteOptions{})}, err
}

func (s *Stage) kill(step scenarios.Step) (Disruption, error) {
	pods, err := s.pick(cmp.Or(step.Pods, 1))
	return Disruption{Label: "the killing of " + countPods(len(pods)), Hurts: true, Act: func(ctx context.Context) error {
		if err := s.deleting(pods, *metav1.NewDeleteOptions(0))(ctx); err != nil || !s.Namespace.HasNodeAccess() {
			return err
		}
		// Even so the kubelet would run the hook, send the stop signal and wait 2 s.
		for _, p := range pods {
			// It fails for a container that has ended already.
			_ = s.Namespace.OnNode(ctx, p.Node, io.Discard, append([]string{"crictl", "stop", "--timeout", "0"}, p.RunningIDs()...)...)
		}
		return ctx.Err()
	}}, err
}

func (s *Stage) deleting(pods []observe.Pod, options metav1.DeleteOptions) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, p := range pods {
			if err := s.Namespace.Client.CoreV1().Pods(s.Namespace.Name).Delete(ctx, p.Object.Name, options); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *Stage) pick(n int) ([]observe.Pod, error) {
	pods := s.Pods()
	if n > len(pods) {
		return nil, fmt.Errorf("the step names %d pods and the workload has %d", n, len(pods))
	}
	return pods[:n], nil
}
