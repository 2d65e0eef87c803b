package main

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/report"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// plansOf has a plan for each letter: h is healthy, f is expected to fail, and d drains a node.
func plansOf(kinds string) (plans []*drill.Plan) {
	for _, kind := range kinds {
		plan := &drill.Plan{ExpectFail: kind == 'f'}
		if kind == 'd' {
			plan.Steps = []scenarios.Step{{Kind: scenarios.Drain}}
		}
		plans = append(plans, plan)
	}
	return plans
}

func TestScheduleFitsTheMachine(t *testing.T) {
	for _, c := range []struct {
		kinds           string
		parallel, cores int
		turns           []int
	}{
		{"hhf", 0, 1, []int{1, 2, 0}},
		{"hfhfff", 0, 2, []int{2, 0, 3, 0, 0, 1}},
		{"dhhh", 0, 4, []int{2, 0, 0, 1}},
		{"hdhdh", 3, 1, []int{0, 1, 0, 2, 0}},
		{"ffh", 1, 8, []int{0, 1, 2}},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, turns := time.Now(), make([]int, len(c.kinds))
			crowded := newSchedule(plansOf(c.kinds), c.parallel, c.cores).run(t.Context(), func(i int) {
				turns[i] = int(time.Since(start).Minutes())
				time.Sleep(time.Minute)
			})
			if !slices.Equal(turns, c.turns) {
				t.Errorf("%+v: got the turns %v", c, turns)
			}
			for i, turn := range turns {
				shared := slices.Contains(slices.Delete(slices.Clone(turns), i, i+1), turn)
				if shared && !crowded[i] || crowded[i] && (c.kinds[i] == 'd' || c.parallel == 1) {
					t.Errorf("%+v: crowded is %v", c, crowded)
				}
			}
		})
	}
}

func TestAnInterruptStartsNoMoreScenarios(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	var ran []int
	newSchedule(plansOf("hhh"), 1, 1).run(ctx, func(i int) { ran = append(ran, i); interrupt() })
	if !slices.Equal(ran, []int{0}) {
		t.Errorf("ran %v", ran)
	}
	if outcome := notRun(plansOf("f")[0], nil).Outcome(); outcome != diagnose.Inconclusive {
		t.Errorf("a scenario that was not run is %s", outcome)
	}
}

func TestAFaultGetsNoSecondTry(t *testing.T) {
	noRoom := []timeline.Event{{Kind: timeline.Warning, Text: "FailedScheduling: 0/1 nodes are available: 1 Insufficient cpu."}}
	failing := func(cause string) []diagnose.Finding {
		return []diagnose.Finding{{Cause: cause, Severity: diagnose.Failing}}
	}
	for name, c := range map[string]struct {
		result diagnose.Result
		again  bool
	}{
		"pass":          {diagnose.Result{Verdict: diagnose.Pass}, false},
		"starved":       {diagnose.Result{Verdict: diagnose.Inconclusive}, true},
		"no room":       {diagnose.Result{Verdict: diagnose.Fail, Findings: failing("rollout-stalled"), Events: noRoom}, true},
		"crash":         {diagnose.Result{Verdict: diagnose.Fail, Findings: failing("rollout-stalled")}, false},
		"another fault": {diagnose.Result{Verdict: diagnose.Fail, Findings: failing("exit-hangs"), Events: noRoom}, false},
		"loss":          {diagnose.Result{Verdict: diagnose.Fail, Findings: failing("rollout-stalled"), Events: noRoom, Requests: diagnose.Counts{Lost: 1}}, false},
	} {
		if got := mayBeFromCrowding(report.Run{Result: &c.result}); got != c.again {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
