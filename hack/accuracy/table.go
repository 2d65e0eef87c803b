package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"lastcall/fixtures"
)

const (
	leastRightCauses  = 0.95
	minDecidedPercent = 80
)

func (m *matrix) verdictHolds(c fixtures.Case, o fixtures.Outcome) bool {
	return c.AcceptsVerdict(o) || m.busy && o.Verdict == "inconclusive" && o.HasReason("starved")
}

// print writes a Markdown table, and reports whether the goals are met.
func (m *matrix) print(w io.Writer) bool {
	var runs, verdicts, faulty, causes int
	fmt.Fprintln(w, "| case | expected | found |\n| --- | --- | --- |")
	for _, c := range m.cases {
		found := map[string]int{}
		for _, o := range m.outcomes[c.Name] {
			found[o.String()]++
			if runs++; m.verdictHolds(c, o) {
				verdicts++
			}
			if c.Verdict == "fail" && o.Verdict == "fail" {
				if faulty++; c.RightCause(o) {
					causes++
				}
			}
		}
		var cells []string
		for _, text := range slices.Sorted(maps.Keys(found)) {
			cells = append(cells, fmt.Sprintf("%d × %s", found[text], text))
		}
		fmt.Fprintf(w, "| %s | %s | %s |\n", c.Name, c.FormatExpected(), strings.Join(cells, "; "))
	}
	fmt.Fprintf(w, "\nVerdict allowed in %d of %d runs. Right cause first in %d of %d fails of faulty cases.\n", verdicts, runs, causes, faulty)
	gracefulGoalMet := m.printDrainSummary(w, "graceful", "pass")
	abruptGoalMet := m.printDrainSummary(w, "abrupt", "fail")
	return verdicts == runs && (m.busy || float64(causes) >= leastRightCauses*float64(faulty) && gracefulGoalMet && abruptGoalMet)
}

// printDrainSummary writes how many runs were decided among the cases of fixtures.DrainMatrix that have
// expectedVerdict. It reports whether minDecidedPercent is met, which applies only if all those cases ran.
func (m *matrix) printDrainSummary(w io.Writer, kind, expectedVerdict string) bool {
	var runCount, decidedCount, wrongCount int
	allCasesRan := true
	for _, c := range fixtures.DrainMatrix {
		if c.Verdict != expectedVerdict {
			continue
		}
		allCasesRan = allCasesRan && len(m.outcomes[c.Name]) > 0
		for _, o := range m.outcomes[c.Name] {
			runCount++
			if o.Verdict != "pass" && o.Verdict != "fail" {
				continue
			}
			if decidedCount++; o.Verdict != expectedVerdict {
				wrongCount++
			}
		}
	}
	if runCount > 0 {
		fmt.Fprintf(w, "Drain matrix, %s servers: %d of %d runs decided (%d%%, goal %d%%), %d with a wrong verdict.\n",
			kind, decidedCount, runCount, 100*decidedCount/runCount, minDecidedPercent, wrongCount)
	}
	return !allCasesRan || 100*decidedCount >= minDecidedPercent*runCount
}
