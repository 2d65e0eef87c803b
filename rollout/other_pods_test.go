package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/observe"
)

// failingStatuses maps a part of each failure's description to a pod status with that failure.
var failingStatuses = map[string]corev1.PodStatus{
	"cannot start": {ContainerStatuses: []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "StartError"}}}}},
	"keeps exiting": {ContainerStatuses: []corev1.ContainerStatus{
		{RestartCount: 5, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1}}},
	}},
	"cannot be scheduled": {Conditions: []corev1.PodCondition{{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable}}},
}

func newTestPod(name string, policy corev1.RestartPolicy, status corev1.PodStatus) observe.Pod {
	pod := observe.Pod{Tested: name == "app", Object: &corev1.Pod{Spec: corev1.PodSpec{RestartPolicy: policy}, Status: status}}
	pod.Name = name
	return pod
}

// newTestProgress returns a Progress whose pods have not changed for elapsed, and appends its notes to notes.
func newTestProgress(elapsed time.Duration, notes *[]string) *Progress {
	stage := &Stage{Say: func(format string, args ...any) { *notes = append(*notes, fmt.Sprintf(format, args...)) }}
	return &Progress{stage: stage, excused: map[string]int{}, changedAt: time.Now().Add(-elapsed)}
}

func TestOnlyRequiredPodsStall(t *testing.T) {
	starting := newTestPod("app", corev1.RestartPolicyAlways, corev1.PodStatus{})
	for reason, status := range failingStatuses {
		for name, c := range map[string]struct {
			pod        observe.Pod
			isRequired func(observe.Pod) bool
			stalls     bool
		}{
			"Job in a step":            {newTestPod("job", corev1.RestartPolicyOnFailure, status), isTestedPod, false},
			"dependency in a step":     {newTestPod("db", corev1.RestartPolicyAlways, status), isTestedPod, false},
			"Job in the deploy":        {newTestPod("job", corev1.RestartPolicyNever, status), isLongRunningPod, false},
			"dependency in the deploy": {newTestPod("db", corev1.RestartPolicyAlways, status), isLongRunningPod, true},
			"workload in a step":       {newTestPod("app", corev1.RestartPolicyAlways, status), isTestedPod, true},
		} {
			t.Run(name+" "+reason, func(t *testing.T) {
				pods := []observe.Pod{c.pod}
				if !c.pod.Tested {
					pods = append(pods, starting)
				}
				var notes []string
				actual := newTestProgress(15*time.Second, &notes).findStallReason(pods, c.isRequired, "", time.Minute)
				if c.stalls && (!strings.Contains(actual, reason) || len(notes) != 0) {
					t.Errorf("got %q and the notes %q, expected a stall and no note", actual, notes)
				}
				if !c.stalls && (actual != "" || len(notes) != 1 || !strings.Contains(notes[0], reason)) {
					t.Errorf("got %q and the notes %q, expected no stall and one note", actual, notes)
				}
			})
		}
	}
}

func TestFailedJobIsNamedOnlyIfWorkloadIsNotReady(t *testing.T) {
	for _, ready := range []bool{false, true} {
		app := newTestPod("app", corev1.RestartPolicyAlways, corev1.PodStatus{})
		app.Ready = ready
		pods := []observe.Pod{
			app, newTestPod("db", corev1.RestartPolicyAlways, corev1.PodStatus{}),
			newTestPod("migrate", corev1.RestartPolicyOnFailure, failingStatuses["cannot start"]),
		}
		actual := newTestProgress(2*time.Minute, new([]string)).findStallReason(pods, isLongRunningPod, "", time.Minute)
		if !strings.Contains(actual, "is not ready") || strings.Contains(actual, "pod migrate cannot start") == ready {
			t.Errorf("workload ready is %t: got %q", ready, actual)
		}
	}
}

func TestCronJobIsReportedOnceAcrossSteps(t *testing.T) {
	var notes []string
	stage := newTestProgress(0, &notes).stage
	for _, job := range []string{"export-29991001", "export-29991001", "export-29991002", "backup-29991002"} {
		pod := newTestPod(job+"-abcde", corev1.RestartPolicyOnFailure, failingStatuses["cannot start"])
		pod.Object.OwnerReferences = []metav1.OwnerReference{{Kind: "Job", Name: job, Controller: new(true)}}
		stage.reportStartFailures([]observe.Pod{pod})
	}
	if len(notes) != 2 || !strings.Contains(notes[0], "export") || !strings.Contains(notes[1], "backup") {
		t.Errorf("got the notes %q, expected one for each CronJob", notes)
	}
}
