package cluster

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// retryGap is under the kubelet's first back-off of 10 s, as events are timed in whole seconds.
const retryGap = 8 * time.Second

// Setbacks spans the kubelet's failures to pull or make one pod's containers. A single one proves nothing: a
// registry may be busy, and the API server lets a node read a new pod's Secrets a moment after it sends the pod.
type Setbacks struct {
	first, last time.Time
}

// See takes in one of the pod's events. Its status would show a second failure only a back-off later.
func (s *Setbacks) See(event *corev1.Event) {
	if event.Reason != "Failed" || strings.Contains(event.Message, "ImagePullBackOff") {
		return
	}
	if first := event.FirstTimestamp.Time; s.first.IsZero() || first.Before(s.first) {
		s.first = first
	}
	if last := event.LastTimestamp.Time; last.After(s.last) {
		s.last = last
	}
}

// Final reports whether a container that waits after a failure would fail again.
func (s *Setbacks) Final(waiting *corev1.ContainerStateWaiting) bool {
	return waiting.Reason == "InvalidImageName" || waiting.Reason == "ErrImageNeverPull" || s.last.Sub(s.first) >= retryGap
}
