package diagnose

import (
	"strings"
	"testing"

	"lastcall/timeline"
)

func TestSpringsFixesNameItsProperties(t *testing.T) {
	boot := timeline.Event{Kind: timeline.SpringBoot}
	draining := timeline.Event{Kind: timeline.SpringDraining}
	for _, c := range []struct {
		run    string
		logged []timeline.Event
		want   string
	}{
		{"exit-without-drain", nil, ""},
		{"exit-without-drain", []timeline.Event{boot}, "server.shutdown=graceful"},
		{"exit-without-drain", []timeline.Event{draining, {Kind: timeline.SpringDrained}}, ""},
		{"drain-timeout-too-short", []timeline.Event{draining, {Kind: timeline.SpringPhaseTimeout, Value: 1500}}, phaseTimeout + "=4s"},
		{"grace-too-short", []timeline.Event{draining}, phaseTimeout + " below the grace period"},
		{"liveness-restart", []timeline.Event{boot}, "/actuator/health/liveness"},
		{"ready-too-early", []timeline.Event{boot}, "ApplicationRunner"},
		{"work-abandoned", []timeline.Event{boot}, "await-termination=true and its await-termination-period, without which"},
		{"work-abandoned", []timeline.Event{boot, {Kind: timeline.SpringExecutorTimeout}}, "raise spring.task.execution.shutdown.await-termination-period"},
		{"endpoint-removal-race", []timeline.Event{boot}, ""},
	} {
		r := load(t, c.run)
		for _, p := range r.Pods {
			for _, e := range c.logged {
				e.At, e.Pod, e.Container = r.Steps[0].Start, p.Name, "app"
				r.Events = append(r.Events, e)
			}
		}
		result := Judge(r)
		checkCase(t, c.run, result)
		if _, added, _ := strings.Cut(result.Findings[0].Fix, "In Spring Boot"); (added == "") != (c.want == "") || !strings.Contains(added, c.want) {
			t.Errorf("%s, %v: got %q, want %q", c.run, c.logged, added, c.want)
		}
	}
}
