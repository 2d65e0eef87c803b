package observe

import (
	"testing"

	"lastcall/timeline"
)

func TestSpringLines(t *testing.T) {
	const prefix = "2027-01-04T11:00:00.250Z  INFO 1 --- [ionShutdownHook] o.s.b.w.e.tomcat.GracefulShutdown        : "
	for line, want := range map[string]timeline.Event{
		"Commencing graceful shutdown. Waiting for active requests to complete": {Kind: timeline.SpringDraining},
		"Graceful shutdown complete":                                                                                    {Kind: timeline.SpringDrained},
		"Graceful shutdown aborted with one or more requests still active":                                              {Kind: timeline.SpringDrainAborted},
		"Shutdown phase 2147482623 ends with 1 bean still running after timeout of 2000ms: [webServerGracefulShutdown]": {Kind: timeline.SpringPhaseTimeout, Value: 2000},
		"Failed to shut down 2 beans with phase value 2147483647 within timeout of 30000ms: [a, b]":                     {Kind: timeline.SpringPhaseTimeout, Value: 30000},
		"Timed out while waiting for executor 'taskScheduler' to terminate":                                             {Kind: timeline.SpringExecutorTimeout},
		"Graceful shutdown completed":                                                                                   {},
	} {
		if want.Kind != "" {
			want.Text = line
		}
		for _, form := range []string{prefix + line, `{"message":"` + line + `","level":"INFO"}`} {
			if got := parseSpringLine(form); got != want {
				t.Errorf("%s: got %+v", form, got)
			}
		}
	}
}
