package diagnose

import (
	"fmt"

	"lastcall/timeline"
)

var unexplained = &cause{"unexplained", minor, describeUnexplained}

const failsAtRest = "The service also fails when nothing disturbs it, so its failures cannot be put down to the rollout."

// signature is a sort of failure.
type signature struct {
	class, link, status int
	outcome             timeline.Outcome
}

func (a *Attempt) signature() signature {
	return signature{a.Class, a.Link, a.Status, a.Outcome}
}

// findNoise finds the wrong answers that the first pods give now and then while they are undisturbed,
// and too seldom for the time at rest to have been sure to show them.
func (j *judge) findNoise() {
	const expectedAtRest = 5
	failures, atRest, undisturbed := map[signature]int{}, map[int]int{}, map[int]int{}
	j.noise = map[signature]bool{}
	for i := range j.all {
		a := &j.all[i]
		if a.class.Imported && a.step == j.rest && a.Fate == Lost {
			j.noise[a.signature()] = true
		}
		p := a.pod
		if a.Fate == "" || p == nil || a.class.Imported || p.bornIn != nil || a.Conn == timeline.Probe || a.End >= min(p.stopBegan(), p.deleted)-jitter || a.step.Hurts || j.skewed(a) {
			continue
		}
		switch {
		case a.step == j.rest && a.Fate == Lost:
			j.noise[a.signature()] = true
		case a.step == j.rest:
			atRest[a.Class]++
		case a.wrongAnswer():
			failures[a.signature()]++
			fallthrough
		default:
			undisturbed[a.Class]++
		}
	}
	for sort, n := range failures {
		if n*atRest[sort.class] < expectedAtRest*undisturbed[sort.class] && 5*n < undisturbed[sort.class] {
			j.noise[sort] = true
		}
	}
}

func describeUnexplained(_ *judge, g *group) (evidence, fix string) {
	evidence = g.evidence
	if g.restart != nil {
		evidence = g.restart.describe(g.pod)
	}
	if len(g.attempts) > 0 {
		a := g.attempts[0]
		when := "before the trigger"
		if a.Step > 0 {
			when = fmt.Sprintf("%s into step %d", seconds(a.failedAt()-a.step.Start), a.Step)
		}
		evidence += fmt.Sprintf(" No known cause fits these failures (%s). The first was %s, %s: %s.", symptoms(g.attempts), a.Label, when, a.Detail)
	}
	return sentence(evidence), "Set requests.csv beside events.csv and the pods' logs, at those times."
}
