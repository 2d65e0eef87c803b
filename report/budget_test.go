package report

import (
	"testing"

	"lastcall/diagnose"
)

func TestTheTightestBudgetIsTheOneWithLeastMargin(t *testing.T) {
	result := &diagnose.Result{Pods: []diagnose.Pod{
		{Name: "new"},
		{Name: "unseen", Shutdown: &diagnose.Shutdown{GraceMs: 10_000}},
		{Name: "roomy", Shutdown: &diagnose.Shutdown{GraceMs: 10_000, MarginMs: new(6000.0)}},
		{Name: "tight", Shutdown: &diagnose.Shutdown{GraceMs: 10_000, PreStopMs: new(3000.0), MarginMs: new(400.0)}},
	}}
	if got := tightestBudget(result); got != "Tightest shutdown: grace period 10.0 s, preStop 3.0 s, margin left 0.4 s." {
		t.Errorf("got %q", got)
	}
}
