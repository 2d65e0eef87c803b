package rollout

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/scenarios"
)

const restartStamp = "kubectl.kubernetes.io/restartedAt"

// restart does what kubectl rollout restart does. Its stamp has nanoseconds, so that each one differs.
func (s *Stage) restart(scenarios.Step) (Disruption, error) {
	return Disruption{Label: "a rolling restart", Act: func(ctx context.Context) error {
		stamp := object{restartStamp: time.Now().UTC().Format(time.RFC3339Nano)}
		return s.Workload.patchTemplate(ctx, object{"metadata": object{"annotations": stamp}})
	}}, nil
}

func (s *Stage) image(step scenarios.Step) (Disruption, error) {
	return Disruption{Label: "an update to " + step.Image, Act: func(ctx context.Context) error {
		status, err := s.Workload.Status(ctx)
		if err != nil {
			return err
		}
		list, name, err := containerToUpdate(step, status.Pod)
		if err != nil {
			return err
		}
		container := object{"name": name, "image": step.Image}
		if s.Local[step.Image] {
			container["imagePullPolicy"] = corev1.PullIfNotPresent
		}
		return s.Workload.patchTemplate(ctx, object{"spec": object{list: []object{container}}})
	}}, nil
}

// containerToUpdate gives the container's name, and the field of the pod's spec that lists it.
func containerToUpdate(step scenarios.Step, pod corev1.PodSpec) (list, name string, err error) {
	named := func(c corev1.Container) bool { return c.Name == step.Container }
	switch {
	case step.Container == "" && len(pod.Containers) == 1:
		return "containers", pod.Containers[0].Name, nil
	case slices.ContainsFunc(pod.Containers, named):
		return "containers", step.Container, nil
	case slices.ContainsFunc(pod.InitContainers, named):
		return "initContainers", step.Container, nil
	}
	var names []string
	for _, c := range slices.Concat(pod.Containers, pod.InitContainers) {
		names = append(names, c.Name)
	}
	return "", "", fmt.Errorf("set container to the one that gets the image: %s", strings.Join(names, ", "))
}

func (s *Stage) upgrade(step scenarios.Step) (Disruption, error) {
	return Disruption{Label: "an upgrade", Act: func(ctx context.Context) error { return s.Upgrade(ctx, step) }}, nil
}
