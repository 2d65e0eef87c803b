package cluster

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAFailureIsFinalOnlyIfTheRetryMeetsItToo(t *testing.T) {
	event := func(reason, message string, first, last int64) *corev1.Event {
		at := func(second int64) metav1.Time { return metav1.NewTime(time.Unix(1e9+second, 0)) }
		return &corev1.Event{Reason: reason, Message: message, FirstTimestamp: at(first), LastTimestamp: at(last)}
	}
	once := event("Failed", "Error: ErrImagePull", 0, 0)
	for name, c := range map[string]struct {
		waiting string
		events  []*corev1.Event
		want    bool
	}{
		"no event yet":         {"ErrImagePull", nil, false},
		"once":                 {"ErrImagePull", []*corev1.Event{once}, false},
		"twice in a second":    {"CreateContainerConfigError", []*corev1.Event{event("Failed", "Error: failed to sync secret cache", 0, 1)}, false},
		"backing off":          {"ImagePullBackOff", []*corev1.Event{once, event("Failed", "Error: ImagePullBackOff", 1, 9)}, false},
		"a slow second pull":   {"ImagePullBackOff", []*corev1.Event{once, event("Pulling", "Pulling image", 0, 12)}, false},
		"again":                {"ImagePullBackOff", []*corev1.Event{event("Failed", "Error: ErrImagePull", 0, 11)}, true},
		"again in other words": {"CreateContainerError", []*corev1.Event{event("Failed", "Error: b", 12, 12), event("Failed", "Error: a", 0, 0)}, true},
		"not a name":           {"InvalidImageName", nil, true},
	} {
		var setbacks Setbacks
		for _, event := range c.events {
			setbacks.See(event)
		}
		if got := setbacks.Final(&corev1.ContainerStateWaiting{Reason: c.waiting}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
