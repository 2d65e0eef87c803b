package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lastcall/timeline"
)

// shownReasons keeps a run with many uncovered pods readable.
const shownReasons = 8

// noReliableFix replaces the fix of a warning whose evidence may not be the service's doing.
const noReliableFix = "None yet, as this evidence is in doubt. Resolve the run's reasons first, and run it again."

// sortGroups puts what fails first, and a root cause before its effects.
func (j *judge) sortGroups() {
	key := func(g *group) rank {
		if !g.failing {
			return g.rank + minor + 1
		}
		return g.rank
	}
	slices.SortStableFunc(j.groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(key(a), key(b)), cmp.Compare(len(b.attempts), len(a.attempts)))
	})
}

func (j *judge) finding(g *group) Finding {
	f := Finding{Cause: g.name, Severity: Warning, Requests: len(g.attempts), Pods: []string{}, Steps: []int{}, Logs: []string{}, Events: []string{}}
	if g.failing {
		f.Severity = Failing
		lost := 0
		for _, a := range g.attempts {
			if a.Fate == Lost {
				lost++
			}
		}
		f.Requests = cmp.Or(lost, f.Requests)
	}
	f.Evidence, f.Fix = g.describe(j, g)
	f.Fix += j.springFix(g)
	if !g.failing && slices.ContainsFunc(g.steps, func(s *step) bool { return s.isUnreliable }) {
		f.Fix = noReliableFix
	}
	for _, s := range g.steps {
		if s != j.rest {
			f.Steps = append(f.Steps, s.number)
		}
	}
	slices.Sort(f.Steps)
	for _, p := range g.pods {
		f.Pods = append(f.Pods, p.Name)
	}
	if len(g.pods) > 0 {
		f.Logs, f.Events = g.pods[0].lastWords()
	}
	return f
}

// lastWords gives the pod's last log lines, and its Kubernetes warnings, each once.
func (p *life) lastWords() (logs, warnings []string) {
	logs, warnings = []string{}, []string{}
	for _, e := range p.events {
		switch e.Kind {
		case timeline.Log:
			for line := range strings.SplitSeq(e.Text, "\n") {
				if len(p.containers) > 1 {
					line = e.Container + ": " + line
				}
				logs = append(logs, line)
			}
		case timeline.Warning, timeline.PreStopFailed, timeline.ProbeKilled:
			if !slices.Contains(warnings, e.Text) {
				warnings = append(warnings, e.Text)
			}
		}
	}
	return logs, warnings
}

// conclude sets the verdict. A loss that was seen stands, whatever else went wrong.
func (j *judge) conclude(result *Result) {
	result.Verdict, result.Reasons = Inconclusive, []string{}
	switch end := j.End; {
	case end == nil:
		result.Reasons = append(result.Reasons, "The recording was cut short.")
	case end.Error != "":
		result.Verdict, result.Reasons = Error, append(result.Reasons, end.Error)
	case end.Unhealthy != "":
		result.Reasons = append(result.Reasons, "The service failed before any disruption: "+strings.TrimSuffix(end.Unhealthy, ".")+".")
	case end.Interrupted:
		result.Reasons = append(result.Reasons, "The run was interrupted.")
	case len(j.steps) == 0 || slices.ContainsFunc(j.steps, func(s *step) bool { return s.End == 0 }):
		result.Reasons = append(result.Reasons, "The recording lacks a whole disruption.")
	}
	for _, s := range j.restAndSteps() {
		for _, doubt := range s.doubts {
			if !slices.Contains(result.Reasons, doubt) && len(result.Reasons) < shownReasons {
				result.Reasons = append(result.Reasons, doubt)
			}
		}
	}
	switch failed := len(j.groups) > 0 && j.groups[0].failing; {
	case failed && len(j.steps) == 0:
		result.Verdict, result.Summary = Fail, "the service never became healthy"
	case failed:
		result.Verdict, result.Summary = Fail, j.summary(result.Requests, j.steps)
	case len(result.Reasons) > 0:
		result.Summary = result.Reasons[0]
	default:
		result.Verdict, result.Summary = Pass, j.summary(result.Requests, j.steps)
	}
}

// summary is such as "41 of 9,212 requests lost in a rolling restart of 3 pods (19 s)".
func (j *judge) summary(counts Counts, steps []*step) string {
	what := Counted(len(steps), "step")
	if s := steps[0]; len(steps) == 1 {
		if what = s.Label; s.Kind == "restart" {
			what += " of " + Counted(j.Setup.Replicas, "pod")
		}
	}
	text := losses(counts) + " in " + what
	if took := disruptionTime(steps); took != never {
		text += fmt.Sprintf(" (%.0f s)", took.Seconds())
	}
	return text + j.qualifier(counts, steps)
}

func losses(counts Counts) string {
	return fmt.Sprintf("%s of %s lost", Number(counts.Lost), Counted(counts.Sent, "request"))
}

// qualifier explains a fail with nothing lost, and a pass with something lost.
func (j *judge) qualifier(counts Counts, steps []*step) string {
	i := slices.IndexFunc(j.groups, func(g *group) bool {
		return slices.ContainsFunc(steps, func(s *step) bool { return s.failed[g.cause] })
	})
	switch hurts := slices.ContainsFunc(steps, func(s *step) bool { return s.Hurts }); {
	case i >= 0 && counts.Lost == 0:
		return ", but " + j.groups[i].name + " was found"
	case i >= 0 && hurts:
		return ", some of them as such a disruption must"
	case i >= 0 || counts.Lost == 0:
		return ""
	case hurts:
		return ", as such a disruption must, and the service recovered"
	}
	return ", within budget"
}

func (j *judge) stepResult(s *step) Step {
	result := Step{
		Number: s.number, Kind: s.Kind, Label: s.Label, Verdict: Pass, Causes: []string{},
		Requests: j.count(func(f *Form) bool { return f.step == s && f.Fate != "" }),
		StartMs:  *millis(s.Start), DisruptionMs: millis(disruptionTime([]*step{s})), RecoveryMs: millis(s.recovery),
	}
	for _, g := range j.groups {
		if s.failed[g.cause] {
			result.Verdict, result.Causes = Fail, append(result.Causes, g.name)
		}
	}
	result.Summary = losses(result.Requests)
	switch {
	case result.Verdict == Fail:
		result.Summary += ": " + strings.Join(result.Causes, ", ")
	case s.End == 0:
		result.Verdict, result.Summary = Inconclusive, "cut short"
	case len(s.doubts) > 0:
		result.Verdict, result.Summary = Inconclusive, s.doubts[0]
	case s.Hurts:
		result.Summary += ", and recovered after " + seconds(s.recovery)
	default:
		result.Summary += j.qualifier(result.Requests, []*step{s})
	}
	return result
}
