package observe

import (
	"testing"

	"lastcall/timeline"
)

func TestParseRuntimeLine(t *testing.T) {
	const (
		logged = `time="2027-01-04T11:00:00.25Z" level=info `
		told   = `2027-01-04 11:00:00.25 +0000 UTC k8s.io `
	)
	for line, want := range map[string]timeline.Event{
		logged + `msg="Stop container \"ab12\" with signal terminated"`:                      {Kind: timeline.Signal, Text: "SIGTERM"},
		logged + `msg="Stop container \"ab12\" with signal user defined signal 1"`:           {Kind: timeline.Signal, Text: "SIGUSR1"},
		logged + `msg="Stop container \"ab12\" with signal signal 37"`:                       {Kind: timeline.Signal, Text: "signal 37"},
		logged + `msg="Kill container \"ab12\""`:                                             {Kind: timeline.Kill},
		logged + `msg="StopContainer for \"ab12\" with timeout 30 (s)"`:                      {},
		told + `/tasks/exit {"container_id":"ab12","id":"ab12","pid":7,"exit_status":137}`:   {Kind: timeline.Exit, Value: 137},
		told + `/tasks/exit {"container_id":"ab12","id":"ab12","exited_at":{"seconds":1}}`:   {Kind: timeline.Exit},
		told + `/tasks/exit {"container_id":"ab12","id":"a-hooks-process","exit_status":1}`:  {},
		told + `/tasks/delete {"container_id":"ab12","id":"ab12","pid":7,"exit_status":137}`: {},
	} {
		stamp, id, event := parseRuntimeLine(line)
		if event != want || (id == "ab12") != (want.Kind != "") || stamp.UnixMilli() != 1799060400250 {
			t.Errorf("%s: got %v, %q, %+v", line, stamp, id, event)
		}
	}
	if stamp, id, _ := parseRuntimeLine("-- No entries --"); !stamp.IsZero() || id != "" {
		t.Errorf("got %v, %q from a line with no time", stamp, id)
	}
}
