//go:build e2e && scale

package e2e

import (
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"lastcall/timeline"
)

var soak = flag.Duration("soak", 10*time.Minute, "how long TestScaleSoak sends before its rollout")

// runAtScale wants a pass, and logs what it took.
func runAtScale(t *testing.T, meddle func(underway), args ...string) finished {
	t.Helper()
	run := runMeddling(t, meddle, args...)
	if run.Verdict != "pass" {
		t.Errorf("got %s:\n%s", run.Outcome, run.Output)
	}
	if len(run.Steps) == 0 {
		t.FailNow()
	}
	step, late := run.Steps[0], []time.Duration{0}
	for r := range run.Recording.Requests.All() {
		if r.Sent >= step.Start && r.Sent < step.End {
			late = append(late, r.Sent-r.Due)
		}
	}
	slices.Sort(late)
	took := step.End - step.Start
	t.Logf("%s: %+v; %d pods; the step took %.1f s at %.0f requests/s, 99%% of them sent within %s; lastcall used %.1f s of CPU",
		run.Verdict, run.Outcome.Requests, len(run.Pods), took.Seconds(), float64(len(late))/took.Seconds(), late[len(late)*99/100],
		(run.state.UserTime() + run.state.SystemTime()).Seconds())
	return run
}

func TestScaleThreeSenders(t *testing.T) {
	if shared.Workers < 2 {
		t.Fatal("it needs a cluster of three nodes")
	}
	app, checkCounts := loggingApp(t)
	run := runAtScale(t, nil, scenarioFor(app, "senders: 3\n"+`requests: [{name: short, path: /, rate: 900}, {name: long, path: "/slow?ms=1000"}]`))
	checkCounts(run)
	checkSpread(t, run, 3)
}

// The default rate, or replacing pods with no pause, can leave a small machine no CPU, and the run inconclusive.
func TestScaleFiftyReplicas(t *testing.T) {
	app := manifest(t, "healthy", "replicas: 3", "replicas: 50\n  minReadySeconds: 3\n  strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}", "cpu: 30m", "cpu: 5m")
	if run := runAtScale(t, nil, scenarioFor(app, "requests: [{name: short, path: /, rate: 400}]")); len(run.Pods) != 100 {
		t.Errorf("the recording has %d pods", len(run.Pods))
	}
}

func TestScaleOpenStreams(t *testing.T) {
	const open = 5000
	app := manifest(t, "healthy", "replicas: 3", surging(2))
	var memory int
	run := runAtScale(t, func(u underway) { memory = u.agent("sender").residentMB() },
		scenarioFor(app, fmt.Sprintf("requests: [{name: socket, protocol: websocket, path: /ws, open: %d}]", open)))
	held, trigger := 0, run.Steps[0].Start
	for r := range run.Recording.Requests.All() {
		if run.Setup.Classes[r.Class].Stream && r.Conn == timeline.KeptAlive && r.Outcome == timeline.OK && r.Sent < trigger && r.End > trigger {
			held++
		}
	}
	if t.Logf("%d streams were open at the trigger and closed in order; the sender had %d MB", held, memory); held < open {
		t.Fail()
	}
}

func TestScaleSoak(t *testing.T) {
	// The CLI keeps each request for the verdict, packed. Twice its size allows for the garbage collector.
	const rate, samples, slackMB, bytesPerRequest = 5000, 10, 20, 2 * 12
	var sender, watcher, cli []int
	scenario := fmt.Sprintf("requests: [{name: short, path: /, rate: %d}]\nsteps: [{command: [sleep, '%.0f']}]", rate, soak.Seconds())
	run := runAtScale(t, func(u underway) {
		agents, ticks := []agentContainer{u.agent("sender"), u.agent("watcher")}, time.Tick(*soak/samples)
		for range samples {
			<-ticks
			sender, watcher = append(sender, agents[0].residentMB()), append(watcher, agents[1].residentMB())
			cli = append(cli, megabytes(string(must(exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(u.process.Pid)).Output()))))
		}
		restart := `{"spec": {"template": {"metadata": {"annotations": {"soaked": "yes"}}}}}`
		must(client.AppsV1().Deployments(u.namespace).Patch(u.Context(), "app", types.MergePatchType, []byte(restart), metav1.PatchOptions{}))
	}, scenarioFor(manifest(t, "nginx-healthy"), scenario))

	t.Logf("resident MB, each %s: sender %v, watcher %v, CLI %v", *soak/samples, sender, watcher, cli)
	growth := func(mb []int) int { return slices.Min(mb[samples-2:]) - slices.Max(mb[:3]) }
	if requests := int(rate * soak.Seconds()); run.Outcome.Requests.OK < requests {
		t.Errorf("want %d requests or more", requests)
	} else if growth(sender) > slackMB || growth(watcher) > slackMB || growth(cli) > slackMB+requests*bytesPerRequest>>20 {
		t.Error("memory grows")
	}
}

func (a agentContainer) residentMB() int {
	return megabytes(a.run("sh", "-c", `grep VmRSS /proc/$(crictl inspect -o go-template --template '{{.info.pid}}' $0)/status | tr -dc 0-9`))
}

func megabytes(kilobytes string) int {
	return must(strconv.Atoi(strings.TrimSpace(kilobytes))) >> 10
}
