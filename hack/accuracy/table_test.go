package main

import (
	"strings"
	"testing"

	"lastcall/fixtures"
)

// newDrainMatrix returns one run of each case, which is inconclusive if the case allows it.
func newDrainMatrix() *matrix {
	m := &matrix{cases: fixtures.DrainMatrix, outcomes: map[string][]fixtures.Outcome{}}
	for _, c := range m.cases {
		outcome := fixtures.Outcome{Verdict: c.Verdict}
		if c.MayBeInconclusive {
			outcome.Verdict = "inconclusive"
		}
		m.outcomes[c.Name] = []fixtures.Outcome{outcome}
	}
	return m
}

func TestDrainSummaryEnforcesDecidedPercent(t *testing.T) {
	m := newDrainMatrix()
	var output strings.Builder
	if !m.printDrainSummary(&output, "abrupt", "fail") {
		t.Errorf("the cases with MayBeInconclusive alone miss the goal: %s", &output)
	}
	m.outcomes["drain-node-abrupt"][0].Verdict = "inconclusive"
	m.outcomes["drain-nginx-abrupt"][0].Verdict = "pass"
	if m.printDrainSummary(&output, "abrupt", "fail") || !strings.Contains(output.String(), "1 with a wrong verdict") {
		t.Errorf("expected a missed goal and one wrong verdict: %s", &output)
	}
	delete(m.outcomes, "drain-go-abrupt")
	if !m.printDrainSummary(&output, "abrupt", "fail") {
		t.Errorf("the goal applied to a subset of the matrix: %s", &output)
	}
}
