package report

import (
	"io"
	"strconv"

	"lastcall/diagnose"
	"lastcall/timeline"
)

var eventColumns = []column[timeline.Event]{
	{"at_ms", func(e *timeline.Event) string { return msCell(millis(e.At)) }},
	{"within_ms", func(e *timeline.Event) string { return cellIf(e.Within != 0, msCell(millis(e.Within))) }},
	{"pod", func(e *timeline.Event) string { return textCell(e.Pod) }},
	{"container", func(e *timeline.Event) string { return textCell(e.Container) }},
	{"event", func(e *timeline.Event) string { return textCell(e.Kind) }},
	{"source", func(e *timeline.Event) string { return textCell(e.Source) }},
	{"value", func(e *timeline.Event) string { return cellIf(hasValue(e), strconv.Itoa(e.Value)) }},
	{"text", func(e *timeline.Event) string { return textCell(e.Text) }},
}

// hasValue tells a measured zero from none. Only a pod's status is sure to hold the exit code.
func hasValue(e *timeline.Event) bool {
	switch e.Kind {
	case timeline.Deleted, timeline.Process:
		return true
	case timeline.Exit, timeline.Restarted:
		return e.Value != 0 || e.Source == timeline.FromPods
	}
	return e.Value != 0
}

func writeEvents(w io.Writer, result *diagnose.Result) error {
	return writeCSV(w, eventColumns, result.Events)
}
