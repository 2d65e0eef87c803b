package report

import (
	"cmp"
	"io"
	"strconv"

	"lastcall/diagnose"
)

var podColumns = []column[diagnose.Pod]{
	{"pod", func(p *diagnose.Pod) string { return textCell(p.Name) }},
	{"role", func(p *diagnose.Pod) string { return textCell(p.Role) }},
	{"revision", func(p *diagnose.Pod) string { return textCell(p.Revision) }},
	{"ip", func(p *diagnose.Pod) string { return textCell(p.IP) }},
	{"node", func(p *diagnose.Pod) string { return textCell(p.Node) }},
	{"covered", func(p *diagnose.Pod) string { return strconv.FormatBool(p.Covered) }},
	{"sent", func(p *diagnose.Pod) string { return strconv.Itoa(p.Requests.Sent) }},
	{"ok", func(p *diagnose.Pod) string { return strconv.Itoa(p.Requests.OK) }},
	{"lost", func(p *diagnose.Pod) string { return strconv.Itoa(p.Requests.Lost) }},
	{"retryable", func(p *diagnose.Pod) string { return strconv.Itoa(p.Requests.Retryable) }},
	{"created_ms", func(p *diagnose.Pod) string { return optionalCell(p.CreatedMs, msCell) }},
	{"listening_ms", func(p *diagnose.Pod) string { return optionalCell(p.ListeningMs, msCell) }},
	{"ready_ms", func(p *diagnose.Pod) string { return optionalCell(p.ReadyMs, msCell) }},
	{"first_routed_ms", func(p *diagnose.Pod) string { return optionalCell(p.FirstRoutedMs, msCell) }},
	{"deleted_ms", func(p *diagnose.Pod) string { return optionalCell(p.DeletedMs, msCell) }},
	{"endpoint_removed_ms", func(p *diagnose.Pod) string { return optionalCell(p.EndpointRemovedMs, msCell) }},
	{"prestop_ms", func(p *diagnose.Pod) string { return optionalCell(p.PreStopMs, msCell) }},
	{"signal_ms", func(p *diagnose.Pod) string { return optionalCell(p.SignalMs, msCell) }},
	{"signal_inferred", func(p *diagnose.Pod) string { return cellIf(p.SignalMs != nil, strconv.FormatBool(p.SignalInferred)) }},
	{"listener_closed_ms", func(p *diagnose.Pod) string { return optionalCell(p.ListenerClosedMs, msCell) }},
	{"last_routed_ms", func(p *diagnose.Pod) string { return optionalCell(p.LastRoutedMs, msCell) }},
	{"deadline_ms", func(p *diagnose.Pod) string { return optionalCell(p.DeadlineMs, msCell) }},
	{"killed_ms", func(p *diagnose.Pod) string { return optionalCell(p.KilledMs, msCell) }},
	{"exit_ms", func(p *diagnose.Pod) string { return optionalCell(p.ExitMs, msCell) }},
	{"exit_code", func(p *diagnose.Pod) string { return optionalCell(p.ExitCode, strconv.Itoa) }},
	{"restarts", func(p *diagnose.Pod) string { return strconv.Itoa(p.Restarts) }},
	{"registered_ms", func(p *diagnose.Pod) string { return optionalCell(p.RegisteredMs, msCell) }},
	{"deregistered_ms", func(p *diagnose.Pod) string { return optionalCell(p.DeregisteredMs, msCell) }},
	{"drain_method", func(p *diagnose.Pod) string { return textCell(getShutdown(p).DrainMethod) }},
	{"drain_shown_ms", func(p *diagnose.Pod) string { return optionalCell(getShutdown(p).DrainShownMs, msCell) }},
}

// getShutdown returns an empty Shutdown for a pod that has none.
func getShutdown(p *diagnose.Pod) *diagnose.Shutdown {
	return cmp.Or(p.Shutdown, &diagnose.Shutdown{})
}

func writePods(w io.Writer, result *diagnose.Result) error {
	return writeCSV(w, podColumns, result.Pods)
}
