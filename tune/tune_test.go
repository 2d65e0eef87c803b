package tune

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"sigs.k8s.io/yaml"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/scenarios"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

func TestPropose(t *testing.T) {
	m := measured{lag: 0.4, stop: 3.1, request: 3.0, start: 9.1}
	lag := func(seconds time.Duration) *time.Duration { return new(seconds * time.Second) }
	for name, c := range map[string]struct {
		current, want Settings
		known         known
	}{
		"unsafe values rise":            {Settings{0, 2, 10}, Settings{3, 12, 14}, known{longRequest: true}},
		"no lag given: the sleep stays": {Settings{15, 60, 0}, Settings{15, 24, 0}, known{longRequest: true}},
		"nothing given: nothing falls":  {Settings{15, 60, 30}, Settings{15, 60, 30}, known{}},
		"a new sleep takes no drain":    {Settings{0, 30, 0}, Settings{3, 33, 0}, known{}},
		"a lag of 0 lets it fall":       {Settings{15, 60, 0}, Settings{3, 12, 0}, known{lag: lag(0), longRequest: true}},
		"a registry's cache of 35 s":    {Settings{0, 30, 0}, Settings{36, 45, 0}, known{cacheTime: 35 * time.Second, longRequest: true}},
		"a lag of 8 s":                  {Settings{3, 10, 0}, Settings{9, 18, 0}, known{lag: lag(8), longRequest: true}},
	} {
		c.known.margin = 5 * time.Second
		if got, reasons := propose(c.current, m, c.known); got != c.want {
			t.Errorf("%s: got %+v, want %+v: %q", name, got, c.want, reasons)
		}
	}
}

const manifests = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      containers:
        - {name: app, image: app, ports: [{containerPort: 80}], %s}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {selector: {app: app}, ports: [{port: 80}]}
`

func hook(handler string) string {
	return "lifecycle: {preStop: " + handler + "}"
}

// planOf has more fields in the container, and more objects.
func planOf(t *testing.T, fields, objects string) *drill.Plan {
	var scenario scenarios.Scenario
	check(t, scenario.Complete(scenarios.Flags{Manifests: []string{"-"}}))
	plan, err := drill.NewPlan(scenario, &drill.Files{Stdin: []byte(fmt.Sprintf(manifests, fields) + objects)})
	check(t, err)
	return plan
}

func TestPatchesApplyAndKeepOtherWork(t *testing.T) {
	for before, after := range map[string]string{
		"tty: false":                   "preStop: sleep: seconds: 7",
		hook("{sleep: {seconds: 15}}"): "preStop: sleep: seconds: 7",
		hook("{exec: {command: [/bin/sh, -c, sleep 15]}}"):           "preStop: sleep: seconds: 7",
		hook("{exec: {command: [sh, -c, 'leave; sleep 15; quit']}}"): "- leave; sleep 7; quit",
		hook("{exec: {command: [sleep, '2.5']}}"):                    "preStop: sleep: seconds: 7",
		hook("{exec: {command: [sh, -c, 'leave; sleep 1.5m']}}"):     "- leave; sleep 1.5m",
		hook("{exec: {command: [nginx, -s, quit]}}"):                 `- sleep 7; exec "$@" - sh - nginx - -s - quit`,
		hook("{httpGet: {path: /leave, port: 80}}"):                  "preStop: httpGet: path: /leave port: 80 name",
		"livenessProbe: {tcpSocket: {port: 80}}":                     "startupProbe: failureThreshold: 41 periodSeconds: 1 tcpSocket: port: 80",
		"startupProbe: {tcpSocket: {port: 80}, periodSeconds: 5}":    "startupProbe: failureThreshold: 9 periodSeconds: 5 tcpSocket",
	} {
		plan := planOf(t, before, "")
		subject, err := newSubject(plan)
		check(t, err)
		patch, err := subject.patch(Settings{7, 20, min(1, subject.current.Startup) * 40})
		check(t, err)
		patched, err := plan.Patched(patch)
		check(t, err)
		text, err := yaml.Marshal(patched.Target().Workload.Object)
		check(t, err)
		if got := strings.Join(strings.Fields(string(text)), " "); !strings.Contains(got, after) || !strings.Contains(got, "GracePeriodSeconds: 20") {
			t.Errorf("%s became %s", before, got)
		}
		if plan.Target().Workload.Template().Spec.TerminationGracePeriodSeconds != nil {
			t.Error("the plan itself was changed")
		}
	}
}

// tuneWith gives every run a pass, with those pods.
func tuneWith(t *testing.T, plan *drill.Plan, pods ...diagnose.Pod) (outcome *Outcome, overlapped bool) {
	synctest.Test(t, func(t *testing.T) {
		var running, overlaps atomic.Int64
		tuner, err := New(plan, true, 5*time.Second, func(context.Context, *drill.Plan, string) (*diagnose.Result, error) {
			overlaps.Add(running.Add(1) - 1)
			defer running.Add(-1)
			time.Sleep(time.Minute)
			return &diagnose.Result{Verdict: diagnose.Pass, Pods: pods, Steps: []diagnose.Step{{}}}, nil
		})
		check(t, err)
		outcome, err = tuner.Run(t.Context())
		check(t, err)
		overlapped = overlaps.Load() > 0
	})
	return outcome, overlapped
}

var stopped = diagnose.Pod{Shutdown: &diagnose.Shutdown{}}

func TestStepsThatStopNoPodProveNothing(t *testing.T) {
	if outcome, _ := tuneWith(t, planOf(t, "tty: false", ""), diagnose.Pod{}); outcome.Verdict != diagnose.Inconclusive || outcome.Patch != nil {
		t.Errorf("got %s: %q", outcome.Verdict, outcome.Text)
	}
}

func TestCopiesThatShareAnObjectTakeTurns(t *testing.T) {
	const role = "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: app}}"
	for objects, want := range map[string]bool{"": true, role: false} {
		if outcome, overlapped := tuneWith(t, planOf(t, "tty: false", objects), stopped); overlapped != want || outcome.Patch == nil {
			t.Errorf("with %q, overlapped is %t: %q", objects, overlapped, outcome.Text)
		}
	}
}

var looping = hook("{exec: {command: [sh, -c, 'until leave; do sleep 1; done; sleep 15']}}")

func TestASleepThatCannotBeLoweredIsNotSaidToBe(t *testing.T) {
	if outcome, _ := tuneWith(t, planOf(t, looping, ""), stopped); !strings.HasPrefix(outcome.Text[0], "preStop sleep 15 s (was 15)") {
		t.Errorf("got %q", outcome.Text)
	}
}

func TestASweepRunsWhatItShows(t *testing.T) {
	request := hook("{httpGet: {path: /leave, port: 80}}")
	for _, c := range []struct{ fields, axis, refusal string }{
		{"tty: false", "preStop=0,40", ""},
		{"tty: false", "preStop=40", "longer than every grace period"},
		{hook("{exec: {command: [sh, -c, 'leave; sleep 15']}}"), "preStop=0,20", ""},
		{hook("{exec: {command: [nginx, -s, quit]}}"), "preStop=0,5", ""},
		{looping, "preStop=15,20", ""},
		{looping, "preStop=0", "would sleep 15 s"},
		{request, "grace=5,10", ""},
		{request, "preStop=5", "would sleep 0 s"},
	} {
		var grid Grid
		check(t, grid.Add(c.axis))
		tuner, err := New(planOf(t, c.fields, ""), false, 0, nil)
		check(t, err)
		if err := tuner.CheckSweep(grid); (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAHookDeregistersBeforeItSleeps(t *testing.T) {
	command := withSleep([]string{"sh", "-c", "echo left; exit 7"}, 10*time.Millisecond, true)
	shell := exec.Command(command[0], command[1:]...)
	said, _ := shell.Output()
	if !strings.HasPrefix(command[2], `"$@";`) || string(said) != "left\n" || shell.ProcessState.ExitCode() != 7 {
		t.Errorf("%q said %q, and exited with %d", command, said, shell.ProcessState.ExitCode())
	}
}

func TestGrid(t *testing.T) {
	var grid Grid
	check(t, grid.Add("preStop=5, 0,2s,2"))
	if !slices.Equal(grid.PreStop, []int{0, 2, 5}) {
		t.Errorf("got %v", grid.PreStop)
	}
	for _, bad := range []string{"sleep=1", "grace", "grace=1.5", "grace=-1", "grace=soon"} {
		if grid.Add(bad) == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLongDurationIsTheSlowestRequest(t *testing.T) {
	// With the default of 30 s as the current grace period: 3 s of preStop, the request, and a margin of 5 s.
	for duration, expectedGrace := range map[time.Duration]int64{10 * time.Second: 18, 2 * time.Minute: 128} {
		plan := planOf(t, "tty: false", "")
		plan.LongDuration = duration
		var measuringGrace int64
		tuner, err := New(plan, true, 5*time.Second, func(_ context.Context, patched *drill.Plan, name string) (*diagnose.Result, error) {
			if name == "measure" {
				measuringGrace = *patched.Target().Workload.Template().Spec.TerminationGracePeriodSeconds
			}
			return &diagnose.Result{Verdict: diagnose.Pass, Pods: []diagnose.Pod{stopped}, Steps: []diagnose.Step{{}}}, nil
		})
		check(t, err)
		outcome, err := tuner.Run(t.Context())
		check(t, err)
		if measuringGrace < expectedGrace || !strings.Contains(string(outcome.Patch), fmt.Sprintf("terminationGracePeriodSeconds: %d\n", expectedGrace)) {
			t.Errorf("%s: measured with a grace period of %d s and proposed %q, expected %d s", duration, measuringGrace, outcome.Text, expectedGrace)
		}
	}
}
