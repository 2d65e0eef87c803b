package rollout

import (
	"cmp"
	"context"
	"fmt"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/observe"
	"lastcall/scenarios"
)

func (s *Stage) evict(step scenarios.Step) (Disruption, error) {
	pods, err := s.pick(cmp.Or(step.Pods, len(s.Pods())))
	return Disruption{
		Label: "the eviction of " + countPods(len(pods)),
		Act:   func(ctx context.Context) error { return s.evictAll(ctx, pods) },
	}, err
}

// evictAll evicts each pod as soon as the disruption budgets allow it.
func (s *Stage) evictAll(ctx context.Context, pods []observe.Pod) error {
	for _, p := range pods {
		eviction := &policyv1.Eviction{
			Name: p.Object.Name, Namespace: s.Namespace.Name,
			// A StatefulSet's next pod has the same name.
			DeleteOptions: metav1.NewPreconditionDeleteOptions(string(p.Object.UID)),
		}
		err := await(ctx, s.Timeout+p.Grace, func() (string, error) {
			// The client would otherwise obey a Retry-After of 10 s.
			err := s.Namespace.Client.CoreV1().RESTClient().Post().MaxRetries(0).
				Namespace(s.Namespace.Name).Resource("pods").Name(p.Object.Name).SubResource("eviction").Body(eviction).Do(ctx).Error()
			switch {
			case apierrors.IsTooManyRequests(err):
				return fmt.Sprintf("a PodDisruptionBudget does not let pod %s be evicted", p.Name), nil
			case apierrors.IsNotFound(err), apierrors.IsConflict(err):
				return "", nil
			}
			return "", err
		})
		if !p.Tested {
			err = toEnvironmentError(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
