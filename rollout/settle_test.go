package rollout

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"lastcall/manifest"
	"lastcall/observe"
)

func TestARolloutThatWillGoOnHasNotStalled(t *testing.T) {
	noRoom := &corev1.Pod{Status: corev1.PodStatus{Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}}}
	pods := map[rune]observe.Pod{
		'r': {Tested: true, Object: &corev1.Pod{}, Ready: true},
		's': {Tested: true, Object: &corev1.Pod{}},
		'u': {Tested: true, Object: noRoom},
		'd': {Object: noRoom},
	}
	for name, c := range map[string]struct {
		// pods has a letter for each: ready, starting, unscheduled, or an unscheduled dependency.
		pods, refusal   string
		minReady, still int64
		want            string
	}{
		"no room":                         {"ru", "", 0, 15, "cannot be scheduled"},
		"room once a slow pod is ready":   {"rsu", "", 0, 15, ""},
		"that pod never is":               {"rsu", "", 0, 125, "cannot be scheduled"},
		"no room for a dependency":        {"sd", "", 0, 15, "cannot be scheduled"},
		"room after minReadySeconds":      {"rru", "", 30, 15, ""},
		"no quota":                        {"r", "exceeded quota", 0, 15, "exceeded quota"},
		"quota after minReadySeconds":     {"rr", "exceeded quota", 30, 15, ""},
		"no quota even then":              {"rr", "exceeded quota", 30, 45, "exceeded quota"},
		"minReadySeconds above a timeout": {"rr", "", 300, 125, ""},
		"no pod":                          {"", "", 0, 125, "no pod of the workload"},
	} {
		workload := manifest.Live(&unstructured.Unstructured{Object: object{"spec": object{"minReadySeconds": c.minReady}}})
		progress := &Progress{stage: &Stage{Tested: &workload}, excused: map[string]int{}, changedAt: time.Now().Add(-time.Duration(c.still) * time.Second)}
		var all []observe.Pod
		for _, letter := range c.pods {
			all = append(all, pods[letter])
		}
		if got := progress.findStallReason(all, isLongRunningPod, c.refusal, 2*time.Minute); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
		progress.stage.MayGrow = true
		if got := progress.findStallReason(all, isLongRunningPod, "", 2*time.Minute); (got != "") != (c.still > 120+c.minReady) {
			t.Errorf("%s, where a node may be added: got %q", name, got)
		}
	}
}
