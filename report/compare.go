package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"lastcall/diagnose"
)

// comparison is nil for a run with no baseline.
func (r Run) comparison() *table {
	before, after := r.Baseline, r.Result
	if before == nil {
		return nil
	}
	t := &table{Header: []string{"Figure", "Old", "New", "Change"}, Note: comparisonNote(before, after)}
	add := func(name, was, is, change string) {
		t.Rows = append(t.Rows, []string{oneLine(name), was, is, change})
	}
	figure := func(name string, of func(*diagnose.Result) *float64, words func(float64) string) {
		if was, is := of(before), of(after); was != nil || is != nil {
			add(name, cmp.Or(optionalCell(was, words), unmeasured), cmp.Or(optionalCell(is, words), unmeasured), difference(was, is, words))
		}
	}
	count := func(n float64) string { return number(int(n)) }
	took := func(ms float64) string { return duration(&ms) }

	add("Verdict", verdictWord(before.Verdict), verdictWord(after.Verdict), cellIf(before.Verdict != after.Verdict, "changed"))
	figure("Requests sent", func(r *diagnose.Result) *float64 { return ifSent(r, r.Requests.Sent) }, count)
	figure("Lost", func(r *diagnose.Result) *float64 { return ifSent(r, r.Requests.Lost) }, count)
	figure("Retryable", func(r *diagnose.Result) *float64 { return ifSent(r, r.Requests.Retryable) }, count)
	var causes []string
	for _, f := range slices.Concat(after.Findings, before.Findings) {
		if !slices.Contains(causes, f.Cause) {
			causes = append(causes, f.Cause)
			was, is := causeExtent(before, f.Cause), causeExtent(after, f.Cause)
			add(f.Cause, cmp.Or(was, unmeasured), cmp.Or(is, unmeasured), cellIf(was == "", "new")+cellIf(is == "", "not seen now"))
		}
	}
	figure("Least margin before SIGKILL", leastMargin, took)
	figure("Longest routing lag", longestRoutingLag, took)
	figure("Longest drain", longestDrain, took)
	figure("Balancer lag that is safe", func(r *diagnose.Result) *float64 { return r.SurvivableLagMs }, took)
	figure("Rollout time", func(r *diagnose.Result) *float64 { return r.Timings.DisruptionMs }, took)
	for _, class := range after.Classes {
		figure("p99 of "+class.Name, func(r *diagnose.Result) *float64 {
			if i := slices.IndexFunc(r.Classes, func(c diagnose.Class) bool { return c.Name == class.Name }); i >= 0 {
				return r.Classes[i].P99Ms
			}
			return nil
		}, took)
	}
	return t
}

func difference(was, is *float64, words func(float64) string) string {
	if was == nil || is == nil || words(*was) == words(*is) {
		return ""
	}
	return cellIf(*is > *was, "+") + cellIf(*is < *was, "-") + words(math.Abs(*is-*was))
}

// causeExtent is empty if the result has no such finding.
func causeExtent(result *diagnose.Result, cause string) string {
	for _, f := range result.Findings {
		if f.Cause == cause {
			return cmp.Or(extent(f), "seen")
		}
	}
	return ""
}

// comparisonNote says which run is the old one, and whether the two tested different things.
func comparisonNote(before, after *diagnose.Result) string {
	note := fmt.Sprintf("Old is the run of %s at %s.", cmp.Or(subject(before), "a scenario"), before.Started.UTC().Format("2006-01-02 15:04:05 UTC"))
	var unlike []string
	if before.Workload != after.Workload {
		unlike = append(unlike, "workloads")
	}
	if !slices.EqualFunc(before.Steps, after.Steps, func(a, b diagnose.Step) bool { return a.Kind == b.Kind }) {
		unlike = append(unlike, "steps")
	}
	if len(before.Pods) != len(after.Pods) {
		unlike = append(unlike, "numbers of pods")
	}
	if !slices.Equal(requestsTested(before), requestsTested(after)) {
		unlike = append(unlike, "requests")
	}
	if len(unlike) > 0 {
		note += " The runs are not alike: they have different " + strings.Join(unlike, ", ") + "."
	}
	return oneLine(note)
}

// requestsTested leaves out the class of probes, which is there only when some failed and has no latency.
func requestsTested(result *diagnose.Result) (requests []string) {
	for _, class := range result.Classes {
		if class.P50Ms != nil {
			requests = append(requests, class.Request)
		}
	}
	slices.Sort(requests)
	return requests
}
