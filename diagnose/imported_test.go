package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/timeline"
)

// withTool adds a load tool that sent what we did, and knows neither pods nor connections. Every
// nth failure is the tool's alone. edit may change a request of the tool's, or drop it.
func withTool(original *timeline.Recording, n int, edit func(*timeline.Request) bool) *timeline.Recording {
	recording, classes, failures := new(*original), original.Setup.Classes, 0
	recording.Setup.Classes = slices.Concat(classes, []timeline.Class{{Name: "tool", Imported: true, Links: []timeline.Link{{Label: "GET /"}}}})
	recording.Requests = timeline.Requests{}
	for r := range original.Requests.All() {
		// An HTTP library resends what met an idle close or was not started, and a tool makes no drain check.
		if r.Conn == timeline.Probe || r.Method != "" || r.Outcome == timeline.NotStarted || classes[r.Class].Stream || unansweredOnReused(&r) && r.End-r.Sent < maxCloseDelay {
			recording.Requests.Add(r)
			continue
		}
		if r.Outcome == timeline.OK {
			recording.Requests.Add(r)
		} else if failures++; failures%n != 0 {
			recording.Requests.Add(r)
			continue
		}
		seen := timeline.Request{
			Class: len(classes), Conn: timeline.Imported, Due: r.Sent, Sent: r.Sent, End: r.End,
			Outcome: r.Outcome, Status: r.Status, Connected: r.Connected, Answered: r.Answered,
		}
		if edit(&seen) {
			recording.Requests.Add(seen)
		}
	}
	// The run waits for a request of the tool's that left after the last step.
	if end := recording.End.At; len(recording.Steps) > 0 {
		last := timeline.Request{Class: len(classes), Conn: timeline.Imported, Due: end, Sent: end, End: end, Outcome: timeline.OK, Connected: true}
		if edit(&last) {
			recording.Requests.Add(last)
		}
	}
	return recording
}

func TestALoadToolsFailuresGetTheCausesOfOurOwn(t *testing.T) {
	lost, placed := 0, 0
	for name := range lookAlikes {
		t.Run(name, func(t *testing.T) {
			recording := load(t, name)
			alone, result := Judge(recording), Judge(withTool(recording, 3, func(*timeline.Request) bool { return true }))
			if result.Verdict != alone.Verdict {
				t.Errorf("got %s %v %v, not %s", result.Verdict, causes(result), result.Reasons, alone.Verdict)
			}
			for _, cause := range causes(result) {
				if cause != "unexplained" && !slices.Contains(causes(alone), cause) {
					t.Errorf("got %v, not %v", causes(result), causes(alone))
				}
			}
			for _, a := range result.Attempts {
				if a.Conn != timeline.Imported || a.Fate != Lost {
					continue
				}
				if lost++; a.Cause != "unexplained" {
					placed++
				}
				if a.PodInferred != (a.Pod != "") {
					t.Fatalf("not marked as inferred: %+v", a.Form)
				}
			}
		})
	}
	if t.Logf("%d of %d have a cause", placed, lost); lost == 0 || placed < lost*90/100 {
		t.Error("too few")
	}
}

func TestFailuresThatOnlyTheToolMetAreTiedToAStoppingPod(t *testing.T) {
	for _, name := range []string{"endpoint-removal-race", "exit-without-drain", "drain-timeout-too-short", "grace-too-short"} {
		recording := withTool(load(t, name), 1, func(*timeline.Request) bool { return true })
		drop(func(r timeline.Request, _ Pod) bool { return r.Conn != timeline.Imported && r.Outcome != timeline.OK })(recording, Pod{})
		if result := Judge(recording); result.Verdict != Fail || causes(result)[0] != name || result.Findings[0].Requests == 0 {
			t.Errorf("%s: got %s %v, with %+v", name, result.Verdict, causes(result), result.Requests)
		}
	}
}

func TestVerdictsWithALoadTool(t *testing.T) {
	healthy := load(t, "healthy")
	step := healthy.Steps[0]
	failOne := func(after time.Duration) func(*timeline.Request) bool {
		return func(r *timeline.Request) bool {
			if r.Sent > after && r.Outcome == timeline.OK {
				r.Outcome, r.Status, after = timeline.BadStatus, 503, never
			}
			return true
		}
	}
	for name, c := range map[string]struct {
		edit    func(*timeline.Request) bool
		verdict Verdict
		says    string
	}{
		"all served":                {func(*timeline.Request) bool { return true }, Pass, "their pods are inferred"},
		"nothing sent":              {func(*timeline.Request) bool { return false }, Inconclusive, "was not sending"},
		"it began late":             {func(r *timeline.Request) bool { return r.Sent > step.Start }, Inconclusive, "was not sending"},
		"it ended early":            {func(r *timeline.Request) bool { return r.Sent < step.Settled }, Inconclusive, "was not sending"},
		"it paused":                 {func(r *timeline.Request) bool { return r.End < step.Start || r.Sent > step.Start+6*time.Second }, Inconclusive, "was not sending"},
		"an error that only it met": {failOne(step.Start + 3*time.Second), Fail, "unexplained"},
		"an error at rest":          {failOne(healthy.Setup.Healthy), Inconclusive, "nothing disturbs it"},
	} {
		result := Judge(withTool(healthy, 3, c.edit))
		if said := strings.Join(slices.Concat(result.Reasons, result.NotTested, causes(result)), " "); result.Verdict != c.verdict || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %s: %s", name, result.Verdict, said)
		}
	}
}
