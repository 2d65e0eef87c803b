package diagnose

import (
	"fmt"
	"slices"

	"lastcall/criteria"
	"lastcall/scenarios"
)

// checkRevisions makes a step inconclusive if it introduced a revision whose own shutdown the run never saw.
func (j *judge) checkRevisions() {
	var history criteria.PodHistory
	for _, p := range j.pods {
		if p.bornIn == nil {
			history.Initial = append(history.Initial, p.Pod)
		} else if p.endedIn != p.bornIn {
			history.Created = append(history.Created, criteria.CreatedPod{Pod: p.Pod, StepKind: scenarios.StepKind(p.bornIn.Kind)})
		}
		if p.endedIn != nil && !p.endedIn.Hurts && p.endedIn != p.bornIn {
			history.Terminated = append(history.Terminated, p.Pod)
		}
	}
	revision, isUntested := history.FindUntestedRevision()
	if !isUntested || j.Setup.DrainCheck == nil {
		return
	}
	p := j.pods[slices.IndexFunc(j.pods, func(p *life) bool { return p.bornIn != nil && p.Revision == revision })]
	if s := p.bornIn; s.End != 0 && !slices.ContainsFunc(j.groups, func(g *group) bool { return g.failing }) {
		s.doubt(fmt.Sprintf("No pod of revision %s, which %s introduced, terminated under load. Add a restart step after it.", revision, s.Label))
	}
}
