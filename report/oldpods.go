package report

import (
	"cmp"
	"fmt"
	"slices"

	"lastcall/diagnose"
)

// briefRows keeps the table of old pods to a screen, where report.html has them all.
const briefRows = 12

// table has the same words in every output. More counts the rows that were left out.
type table struct {
	Header []string
	Rows   [][]string
	More   int
	Note   string
}

// oldPods lists at most limit old pods, those that lost most first.
func oldPods(result *diagnose.Result, limit int) table {
	pods := slices.DeleteFunc(slices.Clone(result.Pods), func(p diagnose.Pod) bool { return p.Role != "old" })
	slices.SortStableFunc(pods, func(a, b diagnose.Pod) int {
		return cmp.Or(
			cmp.Compare(b.Requests.Lost, a.Requests.Lost),
			cmp.Compare(earliest(a.KilledMs), earliest(b.KilledMs)),
			cmp.Compare(earliest(a.DeletedMs), earliest(b.DeletedMs)),
		)
	})
	t := table{
		Header: []string{"Pod", "Deleted", "Signal", "Listener closed", "Last routed", "Exit", "Lost"},
		More:   max(0, len(pods)-limit),
		Note:   "Deleted counts from the step's trigger; other times are seconds after the deletion.",
	}
	pods = pods[:len(pods)-t.More]
	for _, pod := range pods {
		t.Rows = append(t.Rows, stopRow(pod, result.Steps))
	}
	if slices.ContainsFunc(pods, func(p diagnose.Pod) bool { return p.RegisteredMs != nil }) {
		const afterDeleted = 2
		t.Header = slices.Insert(t.Header, afterDeleted, "Deregistered")
		for i, pod := range pods {
			t.Rows[i] = slices.Insert(t.Rows[i], afterDeleted, sinceDeletion(pod, pod.DeregisteredMs))
		}
	}
	if slices.ContainsFunc(pods, hasDrainEvidence) {
		t.Header = append(t.Header, "Drain shown")
		for i, pod := range pods {
			t.Rows[i] = append(t.Rows[i], describeDrainEvidence(pod))
		}
	}
	if slices.ContainsFunc(pods, signalInferred) {
		t.Note += " ~ is inferred."
	}
	return t
}

func hasDrainEvidence(pod diagnose.Pod) bool {
	return pod.Shutdown != nil && pod.Shutdown.DrainShownMs != nil
}

// describeDrainEvidence is such as "0.95 s, partial header".
func describeDrainEvidence(pod diagnose.Pod) string {
	if !hasDrainEvidence(pod) {
		return unmeasured
	}
	return fmt.Sprintf("%.2f s, %s", *pod.Shutdown.DrainShownMs/1000, diagnose.DescribeDrainMethod(pod.Shutdown.DrainMethod))
}

func signalInferred(pod diagnose.Pod) bool {
	return pod.SignalInferred && pod.SignalMs != nil
}

func sinceDeletion(pod diagnose.Pod, ms *float64) string {
	if ms == nil || pod.DeletedMs == nil {
		return unmeasured
	}
	return offset(*ms - *pod.DeletedMs)
}

func stopRow(pod diagnose.Pod, steps []diagnose.Step) []string {
	signal, exit := sinceDeletion(pod, pod.SignalMs), sinceDeletion(pod, pod.ExitMs)
	if signalInferred(pod) {
		signal = "~" + signal
	}
	if pod.ExitCode != nil {
		exit += fmt.Sprintf(" (%d)", *pod.ExitCode)
	}
	if pod.KilledMs != nil {
		exit += " SIGKILL"
	}
	return []string{
		oneLine(pod.Name), sinceTrigger(pod.DeletedMs, steps), signal,
		sinceDeletion(pod, pod.ListenerClosedMs), sinceDeletion(pod, pod.LastRoutedMs), exit, number(pod.Requests.Lost),
	}
}

func sinceTrigger(ms *float64, steps []diagnose.Step) string {
	if ms == nil || len(steps) == 0 {
		return unmeasured
	}
	trigger := steps[0]
	for _, step := range steps {
		if step.StartMs <= *ms {
			trigger = step
		}
	}
	text := fmt.Sprintf("%.2f s", (*ms-trigger.StartMs)/1000)
	if len(steps) > 1 {
		text += fmt.Sprintf(" in step %d", trigger.Number)
	}
	return text
}
