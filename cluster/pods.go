package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/agent"
)

// createPod makes one of lastcall's own pods.
func (n *Namespace) createPod(ctx context.Context, pod *corev1.Pod) (made *corev1.Pod, err error) {
	pod.Spec.ImagePullSecrets = append(pod.Spec.ImagePullSecrets, n.pullSecrets()...)
	if pod.Labels[AgentLabel] == string(agent.Collector) { // it holds the user's load tool
		pod.Spec.InitContainers = slices.Concat(n.gate, pod.Spec.InitContainers)
	}
	err = n.create(ctx, "pods", func(ctx context.Context) (metav1.Object, error) {
		made, err = n.Client.CoreV1().Pods(n.Name).Create(ctx, pod, metav1.CreateOptions{})
		return made, err
	})
	return made, err
}

func running(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.Status.PodIP != ""
}

// exitOf is nil until the container has exited.
func exitOf(pod *corev1.Pod, container string) *corev1.ContainerStateTerminated {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == container {
			return status.State.Terminated
		}
	}
	return nil
}

// runUntil makes a pod, and gives it as it is once done holds.
func (n *Namespace) runUntil(ctx context.Context, pod *corev1.Pod, done func(*corev1.Pod) bool) (*corev1.Pod, error) {
	what := "lastcall's " + pod.Labels[AgentLabel]
	pod, err := n.createPod(ctx, pod)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", what, err)
	}
	err = poll(ctx, startTimeout, what, func(ctx context.Context) (bool, error) {
		latest, err := n.Client.CoreV1().Pods(n.Name).Get(ctx, pod.Name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if pod = latest; done(pod) {
			return true, nil
		}
		return n.stuck(ctx, pod)
	})
	if why := cannotRun(pod); why != "" && !done(pod) && ctx.Err() == nil {
		err = errors.New(what + " cannot start: " + why)
	}
	return pod, err
}

// stuck reports whether a pod cannot run, and the kubelet's retries will not change that.
func (n *Namespace) stuck(ctx context.Context, pod *corev1.Pod) (bool, error) {
	waiting := heldUp(pod)
	if waiting == nil {
		return cannotRun(pod) != "", nil
	}
	events, err := n.Client.CoreV1().Events(n.Name).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(pod.UID)})
	if err != nil {
		return false, err
	}
	var setbacks Setbacks
	for i := range events.Items {
		setbacks.See(&events.Items[i])
	}
	return setbacks.Final(waiting), nil
}

// heldUp is nil unless a container waits because something has failed.
func heldUp(pod *corev1.Pod) *corev1.ContainerStateWaiting {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return waiting
		}
	}
	return nil
}

// cannotRun gives the reason, if there is one.
func cannotRun(pod *corev1.Pod) string {
	if waiting := heldUp(pod); waiting != nil {
		return waiting.Reason + ": " + waiting.Message
	}
	if ended := exitOf(pod, agentContainer); ended != nil {
		return strings.TrimSpace(fmt.Sprintf("it exited with code %d (%s) %s", ended.ExitCode, ended.Reason, agent.LastWords(ended.Message)))
	}
	if pod.Status.Phase == corev1.PodFailed {
		return pod.Status.Reason + ": " + pod.Status.Message
	}
	return ""
}
