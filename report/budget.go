package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"lastcall/diagnose"
)

// shutdownBudget shows how the grace period was spent, for the limit pods that had least of it left.
func shutdownBudget(result *diagnose.Result, limit int) table {
	t := table{
		Header: []string{"Pod", "Grace period", "Routing lag", "preStop", "Drain", "Exit", "Margin left"},
		Note:   strings.TrimSpace("The routing lag runs beside the preStop hook, which must outlast it. " + survival(result)),
	}
	seconds := func(ms *float64) string {
		if ms == nil {
			return unmeasured
		}
		return fmt.Sprintf("%.1f s", *ms/1000)
	}
	margin := func(pod diagnose.Pod) float64 { return *cmp.Or(pod.Shutdown.MarginMs, new(math.Inf(1))) }
	pods := slices.DeleteFunc(slices.Clone(result.Pods), func(pod diagnose.Pod) bool { return pod.Shutdown == nil })
	slices.SortStableFunc(pods, func(a, b diagnose.Pod) int { return cmp.Compare(margin(a), margin(b)) })
	for _, pod := range pods[:min(limit, len(pods))] {
		s := pod.Shutdown
		t.Rows = append(t.Rows, []string{
			oneLine(pod.Name), seconds(&s.GraceMs), seconds(s.RoutingLagMs), seconds(s.PreStopMs),
			seconds(s.DrainMs), seconds(s.ExitMs), seconds(s.MarginMs),
		})
	}
	return t
}

// tightestBudget is the first row of that table, as a sentence.
func tightestBudget(result *diagnose.Result) string {
	t := shutdownBudget(result, 1)
	if len(t.Rows) == 0 {
		return ""
	}
	var parts []string
	for i, cell := range t.Rows[0] {
		if name := t.Header[i]; i > 0 && cell != unmeasured {
			parts = append(parts, strings.ToLower(name[:1])+name[1:]+" "+cell)
		}
	}
	return "Tightest shutdown: " + strings.Join(parts, ", ") + "."
}

func survival(result *diagnose.Result) string {
	if result.SurvivableLagMs == nil {
		return ""
	}
	return fmt.Sprintf("These settings leave a load balancer up to %.1f s to drop a pod.", *result.SurvivableLagMs/1000)
}
