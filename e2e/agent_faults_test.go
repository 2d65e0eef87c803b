//go:build e2e && faults

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/timeline"
)

// impatient times a request out within each of these faults.
const impatient = `requests: [{name: short, path: /, timeout: 3s}, {name: long, path: "/slow?ms=1000", timeout: 3s}]`

func (a agentContainer) signal(name string) {
	a.run("ctr", "-n", "k8s.io", "task", "kill", "--signal", name)
}

func (a agentContainer) pause(length time.Duration) {
	a.signal("SIGSTOP")
	time.Sleep(length)
	a.signal("SIGCONT")
}

func healthyWith(t *testing.T, scenario string) string {
	return scenarioFor(manifest(t, "healthy", "replicas: 3", surging(2)), scenario)
}

// checkUnproven wants a run that neither passes nor finds fault with the service, and says why.
func checkUnproven(t *testing.T, run finished, verdict, says string) {
	t.Helper()
	t.Logf("%s: %q", run.Verdict, run.Reasons)
	if run.Verdict != verdict || !strings.Contains(strings.Join(run.Reasons, " "), says) || run.Outcome.Requests.Lost > 0 {
		t.Errorf("want %s, with %q and nothing lost:\n%s", verdict, says, run.Output)
	}
}

func TestAKilledAgentIsNoVerdict(t *testing.T) {
	for name, c := range map[string]struct{ role, scenario string }{
		"the sender": {"sender", ""}, "one of two senders": {"sender", "senders: 2"}, "the watcher": {"watcher", ""},
	} {
		t.Run(name, func(t *testing.T) {
			run := runMeddling(t, func(u underway) {
				agent := u.agent(c.role)
				u.awaitDeletion()
				agent.signal("SIGKILL")
			}, healthyWith(t, impatient+"\n"+c.scenario))
			checkUnproven(t, run, "error", "lastcall lost its "+c.role)
			checkNothingLeft(t, run.Output)
		})
	}
}

func TestAPausedSenderIsInconclusive(t *testing.T) {
	for name, scenario := range map[string]string{"through the Service": "", "one of two that dial pods": "routingLag: 1s\nsenders: 2"} {
		t.Run(name, func(t *testing.T) {
			run := runMeddling(t, func(u underway) {
				sender := u.agent("sender")
				u.awaitDeletion()
				sender.pause(7 * time.Second)
			}, healthyWith(t, impatient+"\n"+scenario))
			checkUnproven(t, run, "inconclusive", "starved of CPU")
		})
	}
}

func TestAStarvedSenderIsInconclusive(t *testing.T) {
	run := runMeddling(t, func(u underway) {
		sender := u.agent("sender")
		sender.run("crictl", "update", "--cpu-period", "200000", "--cpu-quota", "1000")
		u.awaitDeletion()
		time.Sleep(6 * time.Second)
		sender.run("crictl", "update", "--cpu-period", "200000", "--cpu-quota", "2000000")
	}, healthyWith(t, impatient))
	checkUnproven(t, run, "inconclusive", "starved of CPU")
}

func TestDroppedConntrackEventsAreInconclusive(t *testing.T) {
	run := runMeddling(t, func(u underway) { u.agent("watcher").pause(40 * time.Second) },
		healthyWith(t, "requests: [{name: short, path: /, rate: 1500}]"))
	checkUnproven(t, run, "inconclusive", "more connections to tell of than the watcher could take")
}

func TestALinkCutAcrossATerminationLosesNoRecord(t *testing.T) {
	app, checkCounts := loggingApp(t)
	board := newSwitchboard(t)
	run := runMeddling(t, func(underway) { board.cut(t, 15*time.Second) }, append(board.flags, scenarioFor(app, impatient))...)
	checkUnproven(t, run, "inconclusive", "could not time that pod's last long requests")
	checkCounts(run)
	if i := slices.IndexFunc(run.Samples, func(s timeline.Sample) bool { return s.Late > 5*time.Second }); i >= 0 {
		t.Errorf("the sender stood still: %+v", run.Samples[i])
	}
}

// With its link down, a sender that dials pods goes on dialling the old ones.
func TestAStaleListOfPodsIsNotTheServicesFault(t *testing.T) {
	board := newSwitchboard(t)
	run := runMeddling(t, func(underway) { board.cut(t, 15*time.Second) }, append(board.flags, healthyWith(t, impatient+"\nroutingLag: 1s"))...)
	checkUnproven(t, run, "inconclusive", "The link to lastcall's sender was down")
}

func TestALinkThatIsNotResumedIsNoVerdict(t *testing.T) {
	board := newSwitchboard(t)
	run := runMeddling(t, func(underway) { board.cut(t, 30*time.Second) }, append(board.flags, healthyWith(t, impatient))...)
	checkUnproven(t, run, "error", "heard nothing from lastcall for 20s")
}
