package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/timeline"
)

func TestRegistryFindingsSayWhatToDo(t *testing.T) {
	const noSleep = "A sleep alone cannot help"
	for name, want := range map[string]struct {
		evidence   string
		sleepHelps bool
	}{
		"consul-removed-late":      {"The registry listed pod", false},
		"consul-never-removed":     {"still listed pod", false},
		"consul-removed-on-signal": {"left the registry", false},
		"consul-stale-route":       {"left the registry", true},
	} {
		f := Judge(load(t, name)).Findings[0]
		if !strings.Contains(f.Evidence, want.evidence) || !strings.Contains(f.Fix, "deregister the pod first, and then sleep 3 s") ||
			strings.Contains(f.Fix, noSleep) == want.sleepHelps {
			t.Errorf("%s: got %q, %q", name, f.Evidence, f.Fix)
		}
	}
}

func TestTheRoutingLagIsTheRemovalAndTheCacheTime(t *testing.T) {
	for _, name := range []string{"consul-healthy", "consul-stale-route", "consul-removed-late"} {
		for _, p := range Judge(load(t, name)).Pods {
			if p.Role != "old" {
				continue
			}
			if want, got := *p.DeregisteredMs-*p.DeletedMs+2000, *p.Shutdown.RoutingLagMs; got < want-200 || got > want+100 {
				t.Errorf("%s: pod %s has a lag of %.0f ms, not about %.0f", name, p.Name, got, want)
			}
		}
	}
}

func TestAListenerThatClosesWithinTheCacheTimeFailsWithNothingLost(t *testing.T) {
	recording := load(t, "consul-healthy")
	recording.Setup.RoutingLag = 10 * time.Second
	if result := Judge(recording); result.Verdict != Fail || result.Requests.Lost != 0 || causes(result)[0] != "stale-route" {
		t.Errorf("got %s %v", result.Verdict, causes(result))
	}
}

func TestARegistryThatGoesUnreadProvesNothing(t *testing.T) {
	recording := load(t, "consul-never-removed")
	step := recording.Steps[0]
	recording.Events = append(recording.Events, timeline.Event{
		At: step.End, Within: step.End - step.Start, Kind: timeline.Blind, Source: timeline.FromRegistry, Text: "it answers 503",
	})
	if result := Judge(recording); result.Verdict != Inconclusive || !strings.Contains(strings.Join(result.Reasons, " "), "it answers 503") {
		t.Errorf("got %s %v %v", result.Verdict, causes(result), result.Reasons)
	}
}

func TestNewPodsThatNeverRegisterLeaveAGap(t *testing.T) {
	recording := load(t, "consul-healthy")
	recording.Events = slices.DeleteFunc(recording.Events, func(e timeline.Event) bool {
		return e.Kind == timeline.Registered && e.At > recording.Steps[0].Start
	})
	if result := Judge(recording); result.Verdict != Fail || !strings.Contains(result.Findings[0].Fix, "Ready but not registered") {
		t.Errorf("got %s %+v", result.Verdict, result.Findings)
	}
}
