package report

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"lastcall/diagnose"
)

// unmeasured stands where people would otherwise read a missing figure as zero.
const unmeasured = "-"

func subject(result *diagnose.Result) string {
	if result.Scenario == "" && result.Workload != "" {
		return path.Base(result.Workload)
	}
	return result.Scenario
}

func headline(result *diagnose.Result) string {
	if name := subject(result); name != "" {
		return name + ": " + result.Summary
	}
	return result.Summary
}

// reasons leaves out one that only repeats the summary.
func reasons(summary string, all []string) (others []string) {
	for _, reason := range all {
		if reason != summary {
			others = append(others, reason)
		}
	}
	return others
}

func verdictWord(verdict diagnose.Verdict) string {
	return strings.ToUpper(oneLine(string(verdict)))
}

func stepName(step diagnose.Step) string {
	return fmt.Sprintf("Step %d: %s", step.Number, cmp.Or(step.Label, step.Kind))
}

// extent says how much a finding explains, such as "41 requests, 3 pods".
func extent(finding diagnose.Finding) string {
	var parts []string
	if finding.Requests > 0 {
		parts = append(parts, counted(finding.Requests, "request"))
	}
	if len(finding.Pods) > 0 {
		parts = append(parts, counted(len(finding.Pods), "pod"))
	}
	return strings.Join(parts, ", ")
}

var counted, number = diagnose.Counted, diagnose.Number

func duration(ms *float64) string {
	switch {
	case ms == nil:
		return unmeasured
	case *ms < 1000:
		return fmt.Sprintf("%.1f ms", *ms)
	}
	return fmt.Sprintf("%.1f s", *ms/1000)
}

// offset gives a span in seconds, with its sign.
func offset(ms float64) string {
	return strings.Replace(fmt.Sprintf("%+.2f", ms/1000), "-0.00", "+0.00", 1)
}

func millis(d time.Duration) float64 {
	return float64(d.Microseconds()) / 1000
}
