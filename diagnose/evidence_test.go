package diagnose

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"lastcall/timeline"
)

// drainMethodByRecording has passing runs, each with the method that showed its old pods to drain.
var drainMethodByRecording = map[string]timeline.DrainMethod{
	"drain-nginx-graceful":        timeline.PartialHeader,
	"two-workers-300ms":           timeline.PartialHeader,
	"drain-grpc-graceful":         timeline.PartialBody,
	"burst-aiohttp-graceful":      timeline.Burst,
	"dependency-uvicorn-graceful": timeline.DependencyDelay,
	"migration-ok":                timeline.LongRequest,
}

func listPodsByRole(result *Result, role string) []Pod {
	return slices.DeleteFunc(slices.Clone(result.Pods), func(p Pod) bool { return p.Role != role })
}

func TestEachOldPodSaysHowItDrained(t *testing.T) {
	for name, expected := range drainMethodByRecording {
		result := Judge(load(t, name))
		oldPods := listPodsByRole(result, "old")
		if result.Verdict != Pass || len(oldPods) == 0 {
			t.Errorf("%s: got %s %v with %d old pods", name, result.Verdict, result.Reasons, len(oldPods))
		}
		for _, p := range oldPods {
			if p.Shutdown.DrainMethod != string(expected) || *p.Shutdown.DrainShownMs <= 0 {
				t.Errorf("%s: pod %s was shown to drain by %q, expected %q", name, p.Name, p.Shutdown.DrainMethod, expected)
			}
		}
	}
}

// invalidateSuccesses gives the successful requests that match an outcome that proves nothing. An empty one deletes them.
func invalidateSuccesses(r *timeline.Recording, outcome timeline.Outcome, matches func(timeline.Request) bool) {
	var requests []timeline.Request
	for _, request := range requestsIn(r) {
		if request.Outcome == timeline.OK && matches(request) {
			request.Outcome, request.Answered = outcome, false
		}
		if request.Outcome != "" {
			requests = append(requests, request)
		}
	}
	r.Requests = timeline.RequestsOf(requests...)
}

// evidenceMutation removes one kind of evidence from a passing recording. selectIndex chooses among pods or classes.
type evidenceMutation struct {
	recordings []string
	// reason is in the result when the evidence is deleted.
	reason string
	apply  func(r *timeline.Recording, outcome timeline.Outcome, selectIndex func(count int) int)
}

var evidenceMutations = map[string]evidenceMutation{
	"a request in flight at an old pod's stop": {slices.Sorted(maps.Keys(drainMethodByRecording)), "Draining was not shown",
		func(r *timeline.Recording, outcome timeline.Outcome, selectIndex func(int) int) {
			pods := listPodsByRole(Judge(r), "old")
			pod := pods[selectIndex(len(pods))]
			invalidateSuccesses(r, outcome, func(request timeline.Request) bool {
				return request.Backend == pod.IP && request.End > at(pod.SignalMs)
			})
		}},
	"a success of each class on a new pod": {slices.Sorted(maps.Keys(drainMethodByRecording)), "it had no successful",
		func(r *timeline.Recording, outcome timeline.Outcome, selectIndex func(int) int) {
			pods := listPodsByRole(Judge(r), "new")
			pod, class := pods[selectIndex(len(pods))], selectIndex(len(r.Setup.Classes))
			invalidateSuccesses(r, outcome, func(request timeline.Request) bool { return request.Backend == pod.IP && request.Class == class })
		}},
	"a success after an outage": {[]string{"kill-outage"}, "after the last failure",
		func(r *timeline.Recording, outcome timeline.Outcome, _ func(int) int) {
			var lastFailure time.Duration
			for _, a := range Judge(r).Attempts {
				if a.Fate == Lost {
					lastFailure = max(lastFailure, a.failedAt())
				}
			}
			invalidateSuccesses(r, outcome, func(request timeline.Request) bool { return request.Sent > lastFailure })
		}},
	"a success after a loss that is within budget": {[]string{"drain-nginx-graceful", "migration-ok"}, "after the last failure",
		func(r *timeline.Recording, outcome timeline.Outcome, selectIndex func(int) int) {
			failedAt, class := r.Steps[len(r.Steps)-1].End-100*time.Millisecond, selectIndex(len(r.Setup.Classes))
			r.Setup.Classes[0].Budget.Lost = 1
			r.Requests.Add(timeline.Request{Conn: timeline.Fresh, Outcome: timeline.Refused, Due: failedAt, Sent: failedAt, End: failedAt})
			invalidateSuccesses(r, outcome, func(request timeline.Request) bool { return request.Class == class && request.End > failedAt })
		}},
	"a termination of the new revision": {[]string{"migration-ok"}, "terminated under load",
		func(r *timeline.Recording, _ timeline.Outcome, _ func(int) int) {
			end, addedPods := r.Steps[1].Start, listPodsByRole(Judge(r), "new")
			r.Steps, r.End.At = r.Steps[:1], end
			r.Pods = slices.DeleteFunc(r.Pods, func(p timeline.Pod) bool { return p.Revision == addedPods[0].Revision })
			r.Events = slices.DeleteFunc(r.Events, func(e timeline.Event) bool { return e.At >= end })
			r.Requests = timeline.RequestsOf(slices.DeleteFunc(requestsIn(r), func(request timeline.Request) bool { return request.End >= end })...)
		}},
}

func TestMissingEvidenceIsNamed(t *testing.T) {
	for kind, mutation := range evidenceMutations {
		for _, name := range mutation.recordings {
			recording := load(t, name)
			mutation.apply(recording, "", func(int) int { return 0 })
			if result := Judge(recording); result.Verdict != Inconclusive || !strings.Contains(strings.Join(result.Reasons, " "), mutation.reason) {
				t.Errorf("%s without %s: got %s %q", name, kind, result.Verdict, result.Reasons)
			}
		}
	}
}

func TestNoRecordingPassesWithoutItsEvidence(t *testing.T) {
	kinds := slices.Sorted(maps.Keys(evidenceMutations))
	outcomes := []timeline.Outcome{"", timeline.Abandoned, timeline.Unsent, timeline.NotStarted}
	rapid.Check(t, func(check *rapid.T) {
		mutation := evidenceMutations[rapid.SampledFrom(kinds).Draw(check, "kind")]
		recording := load(t, rapid.SampledFrom(mutation.recordings).Draw(check, "recording"))
		mutation.apply(recording, rapid.SampledFrom(outcomes).Draw(check, "outcome"), func(count int) int {
			return rapid.IntRange(0, count-1).Draw(check, "index")
		})
		if result := Judge(recording); result.Verdict == Pass {
			check.Fatal(result.Summary)
		}
	})
}

// Each case changes one thing in the recording of a real run.
func TestDrainCheckVerdicts(t *testing.T) {
	failControls := func(r *timeline.Recording) {
		for i := range r.DrainControls {
			r.DrainControls[i].Failure = "it timed out"
		}
	}
	hideServer := func(r *timeline.Recording) {
		r.Events = slices.DeleteFunc(r.Events, func(e timeline.Event) bool { return e.Kind == timeline.ServerProcess })
		for i := range r.DrainControls {
			r.DrainControls[i].Server = ""
		}
	}
	declareLong := func(r *timeline.Recording) { r.Setup.DrainCheck.LongDuration = 10 * time.Second }
	for name, c := range map[string]struct {
		recording string
		change    func(*timeline.Recording)
		expected  Verdict
		reason    string
	}{
		"an abort with no control":                 {"drain-nginx-abrupt", failControls, Inconclusive, "partial header: it timed out"},
		"a dropped header on an unknown server":    {"drain-nginx-abrupt", hideServer, Inconclusive, "while they drain correctly"},
		"an unknown server that delays its exit":   {"sleep-then-exit", hideServer, Inconclusive, "Draining was not shown"},
		"a declared duration that was not held":    {"drain-nginx-graceful", declareLong, Inconclusive, "for a request of 10 s"},
		"a server that drops headers as it drains": {"drain-uvicorn-graceful", func(*timeline.Recording) {}, Inconclusive, "--skip-drain-check"},
		"the same with the opt-out":                {"drain-uvicorn-graceful", func(r *timeline.Recording) { r.Setup.DrainCheck.Skip = true }, Pass, ""},
	} {
		recording := load(t, c.recording)
		c.change(recording)
		if result := Judge(recording); result.Verdict != c.expected || !strings.Contains(strings.Join(result.Reasons, " "), c.reason) {
			t.Errorf("%s: got %s %v %q", name, result.Verdict, causes(result), result.Reasons)
		}
	}
}

func TestAHookThatClosesTheListenerFailsWithNothingLost(t *testing.T) {
	recording := load(t, "hook-stops-then-sleeps")
	recording.Requests = timeline.RequestsOf(slices.DeleteFunc(requestsIn(recording), func(r timeline.Request) bool { return r.Outcome != timeline.OK })...)
	if result := Judge(recording); result.Verdict != Fail || !slices.Equal(causes(result), []string{"endpoint-removal-race"}) {
		t.Errorf("got %s %v", result.Verdict, causes(result))
	}
}

func TestAWarningOnAStarvedMachineGivesNoFix(t *testing.T) {
	recording := load(t, "healthy")
	old := listPodsByRole(Judge(recording), "old")[0]
	both(busy(1), add(3500*time.Millisecond, time.Millisecond, timeline.Request{Conn: timeline.Probe, Outcome: timeline.Refused}))(recording, old)
	if result := Judge(recording); result.Verdict != Inconclusive || result.Findings[0].Fix != noReliableFix {
		t.Errorf("got %s with %+v", result.Verdict, result.Findings)
	}
}
