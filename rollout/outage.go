package rollout

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"lastcall/observe"
	"lastcall/scenarios"
)

// outage scales a dependency to nothing. Its time counts from when the last pod has stopped, and it
// is over when they are all ready again.
func (s *Stage) outage(step scenarios.Step) (Disruption, error) {
	found, err := s.Manifests.Find(step.Dependency)
	if err != nil {
		return Disruption{}, err
	}
	dependency, selector := NewWorkload(s.Namespace, found), labels.SelectorFromSet(found.Template().Labels)
	label := fmt.Sprintf("an outage of %s for %s", found.Ref(), step.For)
	return Disruption{Label: label, Hurts: true, Act: func(ctx context.Context) error {
		before, err := dependency.Status(ctx)
		if err != nil {
			return err
		}
		if err := dependency.scale(ctx, 0); err != nil {
			return err
		}
		if err := await(ctx, s.Timeout, func() (string, error) {
			if slices.ContainsFunc(s.Observer.Pods(), func(p observe.Pod) bool { return selector.Matches(labels.Set(p.Object.Labels)) }) {
				return found.Ref() + " has not stopped", nil
			}
			return "", nil
		}); err != nil {
			return toEnvironmentError(err)
		}
		if err := sleep(ctx, step.For); err != nil {
			return err
		}
		if err := dependency.scale(ctx, before.Replicas); err != nil {
			return err
		}
		return toEnvironmentError(dependency.awaitComplete(ctx, s.Timeout, found.Ref()+" has not come back"))
	}}, nil
}
