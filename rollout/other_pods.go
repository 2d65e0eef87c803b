package rollout

import (
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/observe"
)

// cronJobSuffix matches the schedule time that a CronJob appends to the name of each Job.
var cronJobSuffix = regexp.MustCompile(`-\d{8,}$`)

// formatOwnerKey identifies the controller of pod.
func formatOwnerKey(pod observe.Pod) string {
	name := pod.Name
	if owner := metav1.GetControllerOf(pod.Object); owner != nil {
		name = owner.Kind + "/" + cronJobSuffix.ReplaceAllString(owner.Name, "")
	}
	return name
}

func isTestedPod(pod observe.Pod) bool { return pod.Tested }

// isLongRunningPod is false for a pod that runs to completion, as a Job's does.
func isLongRunningPod(pod observe.Pod) bool {
	policy := pod.Object.Spec.RestartPolicy
	return policy != corev1.RestartPolicyOnFailure && policy != corev1.RestartPolicyNever
}

// describeStartFailure returns why pod cannot start, or "" if it is healthy or may still start.
func describeStartFailure(pod observe.Pod) string {
	obstacle, reason := pod.Trouble()
	failed := obstacle == observe.Unstartable || obstacle == observe.Crashing && pod.Crashes() >= 2 ||
		obstacle == observe.Unscheduled && time.Since(pod.Object.CreationTimestamp.Time) > schedulingPatience
	if !failed || pod.Deleted() {
		return ""
	}
	return reason
}

// reportStartFailures logs the pods that cannot start, once for each owner, and returns the first reason, if any.
func (s *Stage) reportStartFailures(pods []observe.Pod) (firstReason string) {
	for _, pod := range pods {
		reason := describeStartFailure(pod)
		if reason == "" {
			continue
		}
		if firstReason == "" {
			firstReason = reason
		}
		if _, reported := s.reportedOwners.LoadOrStore(formatOwnerKey(pod), true); !reported {
			s.Say("Note: a pod outside the workload under test is failing, and the run continues: %s", reason)
		}
	}
	return firstReason
}
