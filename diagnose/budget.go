package diagnose

import (
	"fmt"
	"time"

	"lastcall/timeline"
)

// The findings for a scenario's own limits.
var (
	tooSlow    = &cause{"latency-over-budget", minor, stated}
	thinMargin = &cause{"margin-too-small", minor, stated}
)

// withinBudget says which classes lost no more in a step than they may. Probes stand for the short
// classes' new connections, so they are allowed to fail if all of those have a budget and keep to it.
func (j *judge) withinBudget(s *step) map[*timeline.Class]bool {
	within := map[*timeline.Class]bool{probes: true}
	for i := range j.Setup.Classes {
		class := &j.Setup.Classes[i]
		n, budget := j.count(func(f *Form) bool { return f.step == s && f.class == class }), class.Budget
		allowed := max(float64(budget.Lost), budget.LostPercent/100*float64(n.Sent))
		within[class] = allowed > 0 && float64(n.Lost) <= allowed
		if !class.Long && !class.Stream {
			within[probes] = within[probes] && within[class]
		}
	}
	return within
}

func (j *judge) checkLatency() {
	for _, s := range j.steps {
		for _, class := range j.Setup.Classes {
			if budget := class.Budget; !s.Hurts && budget.P99+budget.Max > 0 {
				j.checkLimit(s, class, "99th percentile", 0.99, budget.P99)
				j.checkLimit(s, class, "slowest", 1, budget.Max)
			}
		}
	}
}

func (j *judge) checkLimit(s *step, class timeline.Class, what string, q float64, limit time.Duration) {
	took := j.latencies(class.Name, s)
	if limit == 0 || len(took) == 0 || quantile(took, q) <= limit {
		return
	}
	during := span{s.Start, s.End}
	if j.excusedByImpairment(s, during) {
		return
	}
	j.blameUnlessStarved(tooSlow, s, fact{
		evidence: fmt.Sprintf("In %s, the %s of the %s requests took %s, against a limit of %s.",
			s.Label, what, class.Name, milliseconds(quantile(took, q)), milliseconds(limit)),
		fix: "Warm new pods up before they are Ready, or keep more of them in service with maxUnavailable: 0.",
	}, j.starved(during) || j.inArrears(during))
}

func (j *judge) checkMargins() {
	for _, p := range j.oldPods() {
		for _, c := range p.containers {
			if margin := c.deadline - c.exit; j.Setup.MinMargin > 0 && c.exit != never && !c.killed && margin < j.Setup.MinMargin {
				j.blameUnlessStarved(thinMargin, p.endedIn, fact{
					pod: p,
					evidence: fmt.Sprintf("Container %q of pod %s exited %s before its deadline, and the scenario asks for %s.",
						c.Name, p.Name, seconds(margin), seconds(j.Setup.MinMargin)),
					fix: fmt.Sprintf("Raise terminationGracePeriodSeconds to %d.", wholeSeconds(p.Grace+j.Setup.MinMargin-margin)+1),
				}, j.stalled(span{p.deleted, c.exit}))
			}
		}
	}
}
