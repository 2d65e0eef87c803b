package diagnose

import (
	"fmt"
	"slices"
	"strings"
)

var rolloutStalled = &cause{"rollout-stalled", trigger, stated}

// stallFixes are tried in order, on the words of a step's Stalled.
var stallFixes = [][2]string{
	{"cannot get its image", "Check the image's name and tag, and that the cluster can pull it or the local engine has it."},
	{"cannot be scheduled", "Lower the pod's requests or loosen its placement rules: a surge needs room for an extra pod."},
	{"keeps exiting", "The new pods crash: their last log lines are in the report."},
	{"cannot start", "Mend what the message names in the new pods' spec."},
	{"PodDisruptionBudget", "Loosen the PodDisruptionBudget or run more replicas, so that one pod can go."},
	{"cannot be made", "Raise the quota, or mend what the admission check names."},
	{"has not become ready", "See why the readiness probe fails: the pod's events are in the report. If it only needs longer, raise --step-timeout."},
}

func (j *judge) checkStalls() {
	for _, s := range j.steps {
		if s.Stalled == "" {
			continue
		}
		f := fact{
			evidence: fmt.Sprintf("The rollout had not finished %s after the trigger: %s.", seconds(max(s.End, s.Acted)-s.Start), strings.TrimSuffix(s.Stalled, ".")),
			fix:      "See the controller's events. If it only needs longer, raise --step-timeout.",
		}
		if i := slices.IndexFunc(stallFixes, func(fix [2]string) bool { return strings.Contains(s.Stalled, fix[0]) }); i >= 0 {
			f.fix = stallFixes[i][1]
		}
		if i := slices.IndexFunc(j.pods, func(p *life) bool { return strings.Contains(s.Stalled, "pod "+p.Name+" ") }); i >= 0 {
			f.pod = j.pods[i]
		}
		j.blameUnlessStarved(rolloutStalled, s, f, strings.HasPrefix(s.Stalled, "nothing changed") && j.starved(span{s.Start, s.End}))
	}
}
