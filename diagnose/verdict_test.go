package diagnose

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"lastcall/timeline"
)

type change func(r *timeline.Recording, old Pod)

func at(ms *float64) time.Duration {
	return time.Duration(*ms * float64(time.Millisecond))
}

func requestsIn(r *timeline.Recording) []timeline.Request {
	return slices.Collect(r.Requests.All())
}

func drop(unwanted func(r timeline.Request, old Pod) bool) change {
	return func(r *timeline.Recording, old Pod) {
		r.Requests = timeline.RequestsOf(slices.DeleteFunc(requestsIn(r), func(request timeline.Request) bool { return unwanted(request, old) })...)
	}
}

// add adds a request on the old pod, sent some time after its deletion.
func add(after, took time.Duration, request timeline.Request) change {
	return func(r *timeline.Recording, old Pod) {
		request.Backend, request.Sent = old.IP, at(old.DeletedMs)+after
		request.Due, request.End = request.Sent, request.Sent+took
		r.Requests.Add(request)
	}
}

func busy(share float64) change {
	return func(r *timeline.Recording, _ Pod) {
		for i := range r.Samples {
			r.Samples[i].Busy, r.Samples[i].Late, r.Samples[i].Blind = share, 0, 0
		}
	}
}

// event adds one, some time after the old pod's deletion.
func event(after time.Duration, e timeline.Event) change {
	return func(r *timeline.Recording, old Pod) {
		e.At = at(old.DeletedMs) + after
		r.Events = append(r.Events, e)
	}
}

// otherSender adds a sender whose samples come late and backwards.
func otherSender(busy float64, late time.Duration) change {
	return func(r *timeline.Recording, _ Pod) {
		for _, s := range slices.Backward(r.Samples) {
			r.Samples = append(r.Samples, timeline.Sample{Sender: 1, From: s.From, To: s.To, Busy: busy, Late: late})
		}
	}
}

func sentLate(r *timeline.Recording, old Pod) {
	due := at(old.SignalMs)
	r.Requests.Add(timeline.Request{Conn: timeline.Fresh, Outcome: timeline.OK, Due: due, Sent: due + time.Second, End: due + time.Second})
}

func both(a, b change) change {
	return func(r *timeline.Recording, old Pod) { a(r, old); b(r, old) }
}

func budget(b timeline.Budget) change {
	return func(r *timeline.Recording, _ Pod) {
		for i := range r.Setup.Classes {
			r.Setup.Classes[i].Budget = b
		}
	}
}

// Each case changes one thing in the recording of a real run.
func TestVerdicts(t *testing.T) {
	const ms = time.Millisecond
	var (
		refused     = timeline.Request{Conn: timeline.Probe, Outcome: timeline.Refused}
		idleClosed  = timeline.Request{Conn: timeline.KeptAlive, Connected: true, Reused: true, Outcome: timeline.Closed}
		oneRefusal  = both(busy(0.5), add(3500*ms, ms, refused))
		frozen      = timeline.Event{Kind: timeline.Impaired, Within: 200 * ms, Text: "The sender was frozen."}
		watchBroke  = timeline.Event{Kind: timeline.Blind, Source: timeline.FromEndpoints}
		overLatency = both(busy(0.5), budget(timeline.Budget{P99: time.Second}))
		noMargin    = func(r *timeline.Recording, _ Pod) { r.Setup.MinMargin = 6 * time.Second }
		noRecovery  = func(r *timeline.Recording, _ Pod) { r.Setup.Recovery = ms }
		status500   = timeline.Request{Conn: timeline.Fresh, Connected: true, Answered: true, Outcome: timeline.BadStatus, Status: 500}
	)
	for name, c := range map[string]struct {
		from    string
		change  change
		verdict Verdict
		says    string
	}{
		"cut short":                  {"healthy", func(r *timeline.Recording, _ Pod) { r.End = nil }, Inconclusive, "cut short"},
		"interrupted":                {"healthy", func(r *timeline.Recording, _ Pod) { r.End.Interrupted = true }, Inconclusive, "interrupted"},
		"loss outlives an interrupt": {"exit-without-drain", func(r *timeline.Recording, _ Pod) { r.End.Interrupted = true }, Fail, "interrupted"},
		"harness error":              {"healthy", func(r *timeline.Recording, _ Pod) { r.End.Error = "it broke" }, Error, "it broke"},
		"no steps":                   {"healthy", func(r *timeline.Recording, _ Pod) { r.Steps = nil }, Inconclusive, "lacks a whole disruption"},
		"no requests":                {"healthy", func(r *timeline.Recording, _ Pod) { r.Requests = timeline.Requests{} }, Inconclusive, "not covered"},
		"no kept-alive long requests on a pod": {"healthy", drop(func(r timeline.Request, old Pod) bool {
			return r.Backend == old.IP && r.Class == 1 && r.Conn == timeline.KeptAlive
		}), Inconclusive, "no long request on a kept-alive connection"},
		"an old pod's end was not seen": {"healthy", func(r *timeline.Recording, old Pod) {
			r.Events = slices.DeleteFunc(r.Events, func(e timeline.Event) bool {
				return e.Pod == old.Name && (e.Kind == timeline.Exit || e.Kind == timeline.Gone)
			})
		}, Inconclusive, "its exit was not seen"},
		"a request that hangs on no known pod": {"healthy", func(r *timeline.Recording, _ Pod) {
			sent := r.Steps[0].Start
			r.Requests.Add(timeline.Request{Conn: timeline.Fresh, Connected: true, Outcome: timeline.Abandoned, Due: sent, Sent: sent, End: r.End.At})
		}, Inconclusive, "long overdue"},
		"a watch broke": {"healthy", func(r *timeline.Recording, old Pod) {
			r.Events = append(r.Events, timeline.Event{At: at(old.DeletedMs), Kind: timeline.Blind, Source: timeline.FromPods})
		}, Inconclusive, "were lost"},
		"the sender stalled": {"healthy", func(r *timeline.Recording, old Pod) {
			r.Samples[slices.IndexFunc(r.Samples, func(s timeline.Sample) bool { return s.To > at(old.SignalMs) })].Late = time.Second
		}, Inconclusive, "fell behind"},
		"the sender was in arrears": {"healthy", sentLate, Inconclusive, "fell behind"},
		"evidence was lacking": {"exit-without-drain", func(r *timeline.Recording, _ Pod) { r.Setup.Lacked = []string{"logs, as they are withheld"} },
			Fail, `"notTested":["with logs, as they are withheld."`},
		"a request could not be sent": {"healthy", add(0, 0, timeline.Request{Conn: timeline.Fresh, Outcome: timeline.Unsent}), Inconclusive, "could not make"},

		"one refused probe":           {"healthy", both(busy(0.5), add(3500*ms, ms, refused)), Fail, "endpoint-removal-race"},
		"the same on a starved node":  {"healthy", both(busy(1), add(3500*ms, ms, refused)), Inconclusive, "starved"},
		"no hook on a starved node":   {"endpoint-removal-race", busy(1), Fail, "endpoint-removal-race"},
		"an idle close":               {"healthy", add(3100*ms, ms, idleClosed), Pass, "idle-close-race"},
		"a close after a wait":        {"healthy", both(busy(0.5), add(2900*ms, 300*ms, idleClosed)), Fail, "exit-without-drain"},
		"a rare error on a quiet pod": {"healthy", add(-200*ms, ms, status500), Inconclusive, "nothing disturbs it"},
		"an idle close on a POST": {"idle-close-get", func(r *timeline.Recording, _ Pod) {
			r.Setup.Classes[0].Links[0].Idempotent = false
		}, Fail, "may not resend"},
		"a request that hangs on a pod that is gone": {"healthy", func(r *timeline.Recording, old Pod) {
			r.End.At += 5 * time.Second
			add(0, r.End.At-at(old.DeletedMs), timeline.Request{Conn: timeline.Fresh, Connected: true, Outcome: timeline.Abandoned})(r, old)
		}, Fail, "1 timeout"},
		"a lapse that no request met": {"blink", drop(func(r timeline.Request, _ Pod) bool { return r.Outcome != timeline.OK }), Fail, "refused connections for"},
		"a race that was won by luck": {"endpoint-removal-race", both(busy(0.5), drop(func(r timeline.Request, _ Pod) bool {
			return r.Outcome != timeline.OK
		})), Fail, "No connection reached it after that"},

		"a sleep that is shorter than kube-proxy's worst lag": {"healthy", both(busy(0.5), func(r *timeline.Recording, _ Pod) {
			for i := range r.Pods {
				r.Pods[i].Containers[0].Sleep = time.Second
			}
		}), Fail, "can take 1.5 s to drop a pod"},

		"a loss while lastcall was impaired": {"healthy", both(oneRefusal, event(3600*ms, frozen)), Inconclusive, `"lost":0`},
		"a loss before that":                 {"healthy", both(oneRefusal, event(3800*ms, frozen)), Fail, "endpoint-removal-race"},
		"a loss after that":                  {"healthy", both(oneRefusal, event(3400*ms, frozen)), Fail, "endpoint-removal-race"},
		"impaired with nothing lost":         {"healthy", event(3600*ms, frozen), Pass, "0 of"},
		"a loss once a watch had broken":     {"healthy", both(oneRefusal, event(3400*ms, watchBroke)), Inconclusive, "were lost"},
		"a loss before it broke":             {"healthy", both(oneRefusal, event(3600*ms, watchBroke)), Fail, "endpoint-removal-race"},
		"a kill that was not watched":        {"exit-hangs", event(0, watchBroke), Inconclusive, "were lost"},
		"one of two senders starved":         {"healthy", both(oneRefusal, otherSender(1, 0)), Inconclusive, "starved"},
		"neither starved":                    {"healthy", both(oneRefusal, otherSender(0.6, 0)), Fail, "endpoint-removal-race"},
		"one of two senders stalled":         {"healthy", otherSender(0, time.Second), Inconclusive, "fell behind"},
		"the senders are named": {"healthy", func(r *timeline.Recording, _ Pod) {
			r.Setup.Senders = []timeline.Sender{{Node: "a", Offset: -ms, Within: 2 * ms}}
		}, Pass, `"senders":[{"node":"a","offsetMs":-1,"withinMs":2}]`},

		"within budget": {"exit-without-drain", budget(timeline.Budget{LostPercent: 50}), Pass, "within budget"},
		"over budget":   {"exit-without-drain", budget(timeline.Budget{Lost: 1}), Fail, "exit-without-drain"},
		"a class named probe lends the probes no budget": {"healthy", both(oneRefusal, func(r *timeline.Recording, _ Pod) {
			r.Setup.Classes[1].Name, r.Setup.Classes[1].Budget.Lost = "probe", 1
		}), Fail, "endpoint-removal-race"},

		"no budget for SIGKILL": {"grace-too-short", budget(timeline.Budget{LostPercent: 100}), Fail, "grace-too-short"},
		"too slow":              {"healthy", overLatency, Fail, "latency-over-budget"},
		"too little margin":     {"healthy", noMargin, Fail, "margin-too-small"},
		"enough margin":         {"healthy", func(r *timeline.Recording, _ Pod) { r.Setup.MinMargin = time.Second }, Pass, "0 of"},
		"slow to recover":       {"kill-outage", noRecovery, Fail, "slow-recovery"},

		"too slow while lastcall was impaired": {"healthy", both(overLatency, event(0, frozen)), Inconclusive, "was frozen"},
		"too slow with the sender in arrears":  {"healthy", both(overLatency, sentLate), Inconclusive, "starved"},
		"too little margin in a stall":         {"healthy", both(noMargin, otherSender(0, time.Second)), Inconclusive, "starved"},
		"slow to recover in a stall":           {"kill-outage", both(noRecovery, otherSender(0, time.Second)), Inconclusive, "starved"},
	} {
		t.Run(name, func(t *testing.T) {
			recording := load(t, c.from)
			pods := slices.DeleteFunc(Judge(recording).Pods, func(p Pod) bool { return p.Role != "old" })
			c.change(recording, slices.MinFunc(pods, func(a, b Pod) int { return int(*a.DeletedMs - *b.DeletedMs) }))
			result := Judge(recording)
			result.Pods = nil
			text, _ := json.Marshal(result)
			if result.Verdict != c.verdict || !strings.Contains(string(text), c.says) {
				t.Errorf("want %s and %q, got %s", c.verdict, c.says, text)
			}
		})
	}
}

// Whatever records are missing, judging ends, the counts add up, and a loss never passes.
func TestAnyPartOfARecording(t *testing.T) {
	var recordings []*timeline.Recording
	for _, name := range slices.Sorted(maps.Keys(lookAlikes)) {
		recordings = append(recordings, load(t, name))
	}
	rapid.Check(t, func(t *rapid.T) {
		r := *recordings[rapid.IntRange(0, len(recordings)-1).Draw(t, "recording")]
		r.Events, r.Requests, r.Pods = thin(t, r.Events), timeline.RequestsOf(thin(t, requestsIn(&r))...), thin(t, r.Pods)
		r.Samples, r.Probes = thin(t, r.Samples), thin(t, r.Probes)
		result := Judge(&r)
		if n := result.Requests; n.Sent != n.OK+n.Lost+n.Retryable || n.Sent != len(result.Attempts) {
			t.Fatalf("the counts do not add up: %+v", n)
		}
		for _, a := range result.Attempts {
			if a.Fate == Lost && (a.Cause == "" || a.Cause != provoked && result.Verdict == Pass) {
				t.Fatalf("%s, with %+v", result.Verdict, a)
			}
		}
	})
}

// thin drops every nth item, or none.
func thin[T any](t *rapid.T, items []T) (kept []T) {
	n, phase := rapid.IntRange(0, 7).Draw(t, "n"), rapid.IntRange(0, 6).Draw(t, "phase")
	for i, item := range items {
		if n == 0 || (i+phase)%n != 0 {
			kept = append(kept, item)
		}
	}
	return kept
}
