package drill

import (
	"slices"

	"lastcall/criteria"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/scenarios"
)

// addToHistory records what a step did, from the workload's pods before and after it.
func addToHistory(history *criteria.PodHistory, step scenarios.Step, before, after []observe.Pod) {
	contains := func(pods []observe.Pod, pod observe.Pod) bool {
		return slices.ContainsFunc(pods, func(other observe.Pod) bool { return other.Name == pod.Name })
	}
	isFirstStep := len(history.Initial) == 0
	for _, pod := range before {
		if isFirstStep {
			history.Initial = append(history.Initial, pod.Pod)
		}
		if !contains(after, pod) && step.Kind != scenarios.Kill {
			history.Terminated = append(history.Terminated, pod.Pod)
		}
	}
	for _, pod := range after {
		if !contains(before, pod) {
			history.Created = append(history.Created, criteria.CreatedPod{Pod: pod.Pod, StepKind: step.Kind})
		}
	}
}

// planTermination returns a step that terminates a pod of the current revision as a rollout would.
// There is none for an attached workload, or where it would take away the only pod.
func (p *Plan) planTermination(podCount int) (step scenarios.Step, ok bool) {
	if p.Attach != "" {
		return step, false
	}
	if step.Kind = scenarios.Restart; p.target.Workload != nil && rollout.Check(step, p.manifests, p.target.Workload) == nil {
		return step, true
	}
	return scenarios.Step{Kind: scenarios.Delete}, podCount > 1
}
