package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lastcall/timeline"
)

var backgroundWorkLost = &cause{"background-work-lost", direct, describeWork}

// shownPieces is how many pieces a finding names. The result lists them all.
const shownPieces = 3

// checkWork blames what readWork found. A disruption that must hurt may lose work too.
func (j *judge) checkWork() {
	for _, w := range j.work {
		for _, m := range w.casualties {
			fails := m.kind == timeline.WorkLost && !w.noisy || m.kind == timeline.WorkTwice && w.ExactlyOnce && !w.repeats
			j.blame(backgroundWorkLost, m.step, fact{pod: m.pod}, fails && (!m.step.Hurts || w.Way == timeline.ByCommand))
		}
	}
}

// cutWorkOn reports whether a pod's end cut work that it had at its signal. One that goes on taking more would outlast any grace period.
func (j *judge) cutWorkOn(p *life) bool {
	return slices.ContainsFunc(j.work, func(w *work) bool {
		return slices.ContainsFunc(w.casualties, func(m casualty) bool { return m.pod == p && m.kind != timeline.WorkTwice && m.At < p.server.signal })
	})
}

func describeWork(j *judge, _ *group) (evidence, fix string) {
	var evidences, fixes []string
	for _, kind := range []timeline.Kind{timeline.WorkLost, timeline.WorkTwice, timeline.WorkCut} {
		for _, w := range j.work {
			casualties := w.only(kind)
			if len(casualties) == 0 {
				continue
			}
			evidences = append(evidences, w.describe(casualties))
			if fix := fixWork(casualties[0]); !slices.Contains(fixes, fix) {
				fixes = append(fixes, fix)
			}
		}
	}
	return strings.Join(evidences, " "), strings.Join(fixes, " ")
}

func (w *work) only(kind timeline.Kind) []casualty {
	return slices.DeleteFunc(slices.Clone(w.casualties), func(m casualty) bool { return m.kind != kind })
}

func (w *work) describe(casualties []casualty) string {
	if w.Way == timeline.ByCommand {
		return sentence(fmt.Sprintf("The check of %q still found work unfinished after %s: %s", w.Name, seconds(w.Settle),
			strings.ReplaceAll(casualties[0].Text, "\n", "; ")))
	}
	what := "cut midway and never finished"
	switch kind := casualties[0].kind; {
	case kind == timeline.WorkTwice:
		what = "finished more than once"
	case kind == timeline.WorkCut:
		what = "cut midway, but finished elsewhere"
	case w.Way == timeline.ByAsking:
		what = "accepted and never finished"
	}
	var examples []string
	for _, m := range casualties[:min(len(casualties), shownPieces)] {
		examples = append(examples, m.describe(w.Way))
	}
	if more := len(casualties) - len(examples); more > 0 {
		examples = append(examples, "and "+Number(more)+" more")
	}
	return fmt.Sprintf("Of %s of %q, %s %s: %s.", Counted(w.begun, "piece"), w.Name, were(len(casualties)), what, strings.Join(examples, "; "))
}

func were(n int) string {
	if n == 1 {
		return "1 was"
	}
	return Number(n) + " were"
}

// describe is such as "41, begun on orders-4vf5k 0.20 s before SIGTERM".
func (m casualty) describe(way timeline.Way) string {
	verb := "begun"
	if m.kind == timeline.WorkTwice {
		verb = "first finished"
	} else if way == timeline.ByAsking {
		verb = "accepted"
	}
	text := cmp.Or(m.ID, "one") + ", " + verb
	if m.Pod != "" {
		text += " on " + m.Pod
	}
	moment, name := m.step.Start, "the start of "+m.step.Label
	if p := m.pod; p != nil && p.server.signal != never {
		moment, name = p.server.signal, p.server.signalName
	}
	if m.At < moment {
		return fmt.Sprintf("%s %s before %s", text, seconds(moment-m.At), name)
	}
	return fmt.Sprintf("%s %s after %s", text, seconds(m.At-moment), name)
}

func fixWork(m casualty) string {
	switch p := m.pod; {
	case m.kind == timeline.WorkTwice:
		return "Let each worker acknowledge what it has finished before the process exits, and make the work safe to repeat."
	case m.step.Hurts:
		return "Keep work in a durable queue, and acknowledge it only once it is finished."
	case p != nil && p.server.killed:
		return fmt.Sprintf("On the stop signal take no more work, and raise terminationGracePeriodSeconds from %d until what is running has time to end.",
			wholeSeconds(p.Grace))
	case m.kind == timeline.WorkCut:
		return "To have nothing begun again, wait for running workers before exiting."
	}
	return "On the stop signal take no more work, and wait for what is queued or running before exiting. Acknowledge a message only once its work is finished."
}
