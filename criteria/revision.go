package criteria

import (
	"slices"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// PodHistory is which pods a run's steps created and terminated.
type PodHistory struct {
	// Initial has the pods from before the first step, and Terminated those that a step gave a grace period.
	Initial, Terminated []timeline.Pod
	Created             []CreatedPod
}

// CreatedPod is a pod with the kind of step that created it.
type CreatedPod struct {
	timeline.Pod
	StepKind scenarios.StepKind
}

// FindUntestedRevision returns a revision that a step introduced and of which no pod has terminated, if there is one.
// An upgrade or an image step can change anything. Any other step counts only if the pods' containers or grace period differ.
func (h PodHistory) FindUntestedRevision() (revision string, found bool) {
	known := slices.Concat(h.Initial, h.Terminated)
	for _, created := range h.Created {
		isRelease := created.StepKind == scenarios.Upgrade || created.StepKind == scenarios.Image
		if !slices.ContainsFunc(known, func(p timeline.Pod) bool {
			return p.Revision == created.Revision || !isRelease && p.Grace == created.Grace && slices.Equal(p.Containers, created.Containers)
		}) {
			return created.Revision, true
		}
	}
	return "", false
}
