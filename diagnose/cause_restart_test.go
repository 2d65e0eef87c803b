package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/timeline"
)

// In this real run the app's registry was down. Each time it closed its listener and exited with 1, and its
// liveness probe failed in between.
func TestACrashIsNotBlamedOnTheProbeThatNoticedIt(t *testing.T) {
	recording := load(t, "crash-under-liveness")
	if got := Judge(recording); got.Verdict != Inconclusive || slices.Contains(causes(got), "liveness-restart") {
		t.Errorf("got %s %v", got.Verdict, causes(got))
	}

	for i, e := range recording.Events {
		if e.Kind == timeline.Exit {
			recording.Events[i].Value = sigkillCode
		}
	}
	got := Judge(recording)
	if got.Verdict != Fail || !strings.Contains(got.Findings[0].Fix, "passed too soon") {
		t.Errorf("had it been killed: got %s %+v", got.Verdict, got.Findings)
	}
}

func TestACrashThatEndsTheRunKeepsItsCode(t *testing.T) {
	p := new(judge).newLife(timeline.Pod{Containers: []timeline.Container{{Name: "app"}}}, []timeline.Event{
		{At: time.Second, Kind: timeline.ProbeKilled, Container: "app", Text: "Container app failed liveness probe"},
		{At: 2 * time.Second, Kind: timeline.Exit, Container: "app", Source: timeline.FromRuntime, Value: 3},
	})
	if len(p.restarts) != 1 || !strings.Contains(p.restarts[0].describe(p), "code 3") {
		t.Errorf("got %+v", p.restarts)
	}
}
