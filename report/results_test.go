package report

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lastcall/diagnose"
	"lastcall/timeline"
)

// lossyRun is one pod that refuses 3 of 40 requests as it stops. Each text that a pod or a user
// controls is name.
func lossyRun(name string) *timeline.Recording {
	const ms, ip = time.Millisecond, "192.0.2.1"
	event := func(at time.Duration, kind timeline.Kind) timeline.Event {
		return timeline.Event{At: at * ms, Kind: kind, Source: timeline.FromPods, Pod: name, Container: name, Text: name}
	}
	run := &timeline.Recording{
		Header: timeline.Header{Format: timeline.Format, Scenario: name},
		Setup: timeline.Setup{
			Workload: name, Replicas: 1, Healthy: 900 * ms, Changes: []string{name},
			Classes: []timeline.Class{{Name: name, Links: []timeline.Link{{Label: name}}}},
		},
		Pods: []timeline.Pod{{
			Name: name, IP: ip, Node: name, Revision: name, Grace: 30 * time.Second,
			Containers: []timeline.Container{{Name: name, Serves: true}},
		}},
		Events: []timeline.Event{
			event(100, timeline.Created), event(800, timeline.Ready), event(2500, timeline.Restarted),
			event(4600, timeline.Deleted), event(4610, timeline.Signal), event(4650, timeline.ListenerClosed),
			event(4700, timeline.Warning), event(4700, timeline.Log), event(5000, timeline.Exit),
		},
		Steps: []timeline.Step{{Kind: "delete", Label: name, Start: 2000 * ms, Settled: 5000 * ms, End: 5100 * ms}},
		End:   &timeline.End{At: 5200 * ms},
	}
	for at := 1000 * ms; at < 5000*ms; at += 100 * ms {
		r := timeline.Request{Conn: timeline.Fresh, Backend: ip, Due: at, Sent: at, End: at + ms}
		if at < 4650*ms {
			r.Outcome, r.Status, r.Connected, r.Answered = timeline.OK, 200, true, true
		} else {
			r.Outcome, r.Detail = timeline.Refused, name
		}
		run.Requests.Add(r)
	}
	return run
}

// neverDeployed is a run that measured nothing.
func neverDeployed() *diagnose.Result {
	return diagnose.Judge(&timeline.Recording{})
}

// written gives the content of each file that Write makes.
func written(t *testing.T, result *diagnose.Result) map[string]string {
	t.Helper()
	return filesOf(t, Run{Result: result}.Write)
}

func filesOf(t testing.TB, write func(dir string) error) map[string]string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	if err := write(dir); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(content)
	}
	return files
}

// recorded judges one of the recordings of real runs.
func recorded(t testing.TB, name string) *diagnose.Result {
	t.Helper()
	recording, err := timeline.ReadFile("../diagnose/testdata/" + name + ".lastcall")
	if err != nil {
		t.Fatal(err)
	}
	return diagnose.Judge(recording)
}

// hugeRun has a million requests on 100 pods. A tenth fail, each in its own words, and the logs are as
// long as they can be, and of a character that the page has to escape.
func hugeRun() *diagnose.Result {
	const pods, requests, gap = 100, 1_000_000, 600 * time.Microsecond
	result := &diagnose.Result{
		Verdict: diagnose.Fail, Requests: diagnose.Counts{Sent: requests}, Attempts: make([]diagnose.Attempt, requests),
		Steps: []diagnose.Step{{Number: 1, Verdict: diagnose.Fail, StartMs: 1000}},
	}
	for i := range pods {
		name, deleted := fmt.Sprint("orders-7d9f8c6b5-", i), 590_000+float64(i)
		result.Pods = append(result.Pods, diagnose.Pod{
			Name: name, Role: "old", CreatedMs: new(0.0), ReadyMs: new(500.0), DeletedMs: &deleted, SignalMs: new(deleted + 3000),
			ExitMs: new(deleted + 9000), Shutdown: &diagnose.Shutdown{},
		})
		result.Events = append(result.Events, timeline.Event{Kind: timeline.Log, Pod: name, Text: strings.Repeat(strings.Repeat("<", 1000)+"\n", 15)})
		for n := range 50 {
			result.Events = append(result.Events, timeline.Event{At: time.Duration(n) * time.Second, Kind: timeline.Warning, Pod: name, Text: fmt.Sprint(name, n)})
		}
	}
	random, records := rand.New(rand.NewPCG(1, 2)), make([]timeline.Request, requests)
	for i := range records {
		due := time.Duration(i) * gap
		records[i] = timeline.Request{Conn: timeline.Fresh, Outcome: timeline.OK}
		a := diagnose.Attempt{Due: due, Sent: due, End: due + time.Duration(random.IntN(2e9))}
		a.Form = &diagnose.Form{Request: &records[i], ClassName: "short", Label: "GET /", Pod: result.Pods[random.IntN(pods)].Name, Step: 1, Fate: diagnose.Served}
		result.Attempts[i] = a
		if i%10 == 0 {
			a.Fate, a.Outcome, a.Cause, a.Detail = diagnose.Lost, timeline.Reset, "unexplained", fmt.Sprint(i, " read: connection reset by peer")
			result.Requests.Lost++
		}
	}
	return result
}
