package observe

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Obstacle is a sort of reason for a pod not being ready.
type Obstacle int

// The obstacles, from the least telling.
const (
	None Obstacle = iota
	Starting
	Unscheduled
	Crashing
	// Retrying is a failure to pull or make a container, which the kubelet's next attempt may not meet.
	Retrying
	// Unstartable is a missing image or bad configuration, which waiting does not mend.
	Unstartable
)

var unstartable = []string{
	"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError", "CreateContainerError",
}

// Trouble says why the pod is not ready.
func (p Pod) Trouble() (Obstacle, string) {
	if p.Ready {
		return None, ""
	}
	for _, condition := range p.Object.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Reason == corev1.PodReasonUnschedulable {
			return Unscheduled, fmt.Sprintf("pod %s cannot be scheduled: %s", p.Name, condition.Message)
		}
	}
	worst, why := Starting, fmt.Sprintf("pod %s is not ready", p.Name)
	for _, status := range p.statuses() {
		if obstacle, what := p.containerTrouble(status); obstacle >= worst {
			worst, why = obstacle, fmt.Sprintf("container %q of pod %s %s", status.Name, p.Name, what)
		}
	}
	return worst, why
}

func (p Pod) containerTrouble(status corev1.ContainerStatus) (Obstacle, string) {
	waiting, ended := status.State.Waiting, status.State.Terminated
	if ended == nil {
		ended = status.LastTerminationState.Terminated
	}
	switch {
	case status.Ready:
		return None, ""
	case waiting != nil && slices.Contains(unstartable, waiting.Reason):
		obstacle := Retrying
		if p.Setbacks.Final(waiting) {
			obstacle = Unstartable
		}
		if strings.Contains(waiting.Reason, "Image") {
			return obstacle, fmt.Sprintf("cannot get its image %s, which the local engine does not have (%s: %s)",
				status.Image, waiting.Reason, waiting.Message)
		}
		return obstacle, "cannot start: " + waiting.Message
	case ended != nil && ended.Reason == "StartError":
		return Unstartable, "cannot start: " + ended.Message
	case ended != nil:
		return Crashing, fmt.Sprintf("keeps exiting, with code %d (%s)", ended.ExitCode, ended.Reason)
	case status.State.Running != nil:
		return Starting, "is running but has not become ready"
	}
	return None, ""
}

// Crashes counts the times that the pod's containers have ended when they should not have.
func (p Pod) Crashes() (n int) {
	for _, status := range p.statuses() {
		n += int(status.RestartCount)
		if !status.Ready && (status.State.Terminated != nil || status.State.Waiting != nil && status.LastTerminationState.Terminated != nil) {
			n++
		}
	}
	return n
}

func (p Pod) statuses() []corev1.ContainerStatus {
	return slices.Concat(p.Object.Status.InitContainerStatuses, p.Object.Status.ContainerStatuses)
}
