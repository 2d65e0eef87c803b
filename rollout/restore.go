package rollout

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"lastcall/manifest"
	"lastcall/scenarios"
)

// loan is a workload of the user's that steps change.
type loan struct {
	*Workload
	// found is the workload before the first step, and left is it after the last, or nil if that is not known.
	found, left *manifest.Object
	// scaled tells a step's change of the replicas from an autoscaler's.
	scaled bool
}

// Changes gives the workload whose spec a step may change, if there is one.
func Changes(step scenarios.Step, set manifest.Set, tested *manifest.Object) *manifest.Object {
	if step.Kind == scenarios.Outage {
		dependency, _ := set.Find(step.Dependency) // Check has found it
		return dependency
	}
	if slices.Contains([]scenarios.StepKind{scenarios.Restart, scenarios.Image, scenarios.Rollback, scenarios.Scale, scenarios.Command}, step.Kind) {
		return tested
	}
	return nil
}

// reversibly has the clean-up put back what act changes in a workload.
func (s *Stage) reversibly(workload *Workload, act func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		before, err := workload.read(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(s.loans, func(l *loan) bool { return l.found.GetUID() == before.GetUID() })
		if i < 0 {
			l := &loan{Workload: workload, found: before}
			i, s.loans = len(s.loans), append(s.loans, l)
			s.Namespace.OnRemove(func(ctx context.Context) error { return s.giveBack(ctx, l) })
		}
		l := s.loans[i]
		if l.changedByOthers(before) {
			return fmt.Errorf("something else has changed the pod template of %s during the run", before.Ref())
		}
		err = act(ctx)
		l.left, _ = workload.read(context.WithoutCancel(ctx))
		l.scaled = l.scaled || l.left == nil || replicas(l.left) != replicas(before)
		return err
	}
}

func (l *loan) changedByOthers(now *manifest.Object) bool {
	return l.left != nil && !reflect.DeepEqual(template(now), template(l.left))
}

func (s *Stage) giveBack(ctx context.Context, l *loan) error {
	var changed bool
	// The patch fails if the workload changes under it.
	err := retry.OnError(retry.DefaultBackoff, func(error) bool { return true }, func() (err error) {
		changed, err = s.restore(ctx, l)
		return err
	})
	if err == nil && changed {
		err = l.awaitComplete(ctx, s.Timeout, "its spec is as it was, but its pods are not all ready")
	}
	if err != nil {
		return fmt.Errorf("putting back %s: %w", l.found.Ref(), err)
	}
	return nil
}

func (s *Stage) restore(ctx context.Context, l *loan) (changed bool, err error) {
	now, err := l.read(ctx)
	if err != nil {
		return false, err
	}
	status, err := l.Status(ctx)
	if err != nil {
		return false, err
	}
	if now.GetUID() != l.found.GetUID() {
		return false, errors.New("it has been replaced during the run")
	}
	var patch []object
	put := func(name string) {
		patch = append(patch, object{"op": "replace", "path": "/spec/" + name, "value": field(l.found, "spec", name)})
		s.Say("Putting back the %s of %s", name, now.Ref())
	}
	switch {
	case reflect.DeepEqual(template(now), template(l.found)):
	case l.changedByOthers(now):
		s.Say("Not putting back the template of %s, as something else has changed it since: see `kubectl rollout history`", now.Ref())
	case status.Complete && reflect.DeepEqual(unstamped(now), unstamped(l.found)):
		s.Say("Leaving the annotation %s on the pods of %s, as removing it would restart them again", restartStamp, now.Ref())
	default:
		put("template")
	}
	if l.scaled && replicas(now) != replicas(l.found) {
		put("replicas")
	}
	if len(patch) == 0 {
		return false, nil
	}
	return true, l.patch(ctx, types.JSONPatchType, slices.Insert(patch, 0, object{"op": "test", "path": "/metadata/generation", "value": now.GetGeneration()}))
}

func template(o *manifest.Object) any {
	return field(o, "spec", "template")
}

func replicas(o *manifest.Object) any {
	return field(o, "spec", "replicas")
}

// unstamped is a pod template but for the time of its last restart.
func unstamped(o *manifest.Object) object {
	copied, _, _ := unstructured.NestedMap(o.Object, "spec", "template")
	_ = unstructured.SetNestedField(copied, "", "metadata", "annotations", restartStamp) // the API server has validated the path
	return copied
}
