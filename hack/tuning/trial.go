package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"lastcall/fixtures"
)

// The goals.
const (
	preStopWithin, graceWithin = 3, 5
	mostRuns                   = 2.5
	leastSpeedUp               = 4

	margin = 5
)

type settings struct{ preStop, grace int }

var folklore = settings{15, 60}

// trial is one service to tune. With no lag, its preStop must not be lowered.
type trial struct {
	lab               *lab
	name, server, lag string
	long              time.Duration
	from              settings
	bisects           bool

	to                                  settings
	passed                              int
	inRuns                              float64
	leastPreStop, leastGrace, bisecting string
	misses                              []string
}

func (t *trial) miss(format string, args ...any) {
	t.misses = append(t.misses, fmt.Sprintf(format, args...))
}

func (t *trial) dir(parts ...any) string {
	return filepath.Join(t.lab.out, t.name, fmt.Sprint(parts...))
}

// inputs writes the service with some settings, and gives the arguments that test it.
func (t *trial) inputs(dir string, s settings) ([]string, error) {
	scenario, err := fixtures.Untuned(t.server, t.long, s.preStop, s.grace).Write(dir)
	if t.lag == "" {
		return []string{scenario}, err
	}
	return []string{scenario, "--routing-lag", t.lag}, err
}

func (t *trial) carryOut(ctx context.Context) error {
	dir := t.dir("tune")
	args, err := t.inputs(dir, t.from)
	if err != nil {
		return err
	}
	outcome, took, err := t.lab.do(ctx, 3, "tune", dir, args...)
	if err != nil {
		return err
	} else if outcome.Status != 0 {
		return fmt.Errorf("tune gave status %d:\n%s", outcome.Status, outcome.Output)
	}
	patched, err := t.applyPatch(ctx, dir)
	if err != nil {
		return err
	}
	if t.lag == "" {
		if t.to.preStop < t.from.preStop {
			t.miss("the sleep was lowered with no routing lag given")
		}
	} else if err := t.sweep(ctx, args); err != nil {
		return err
	}
	if err := t.repeat(ctx, took, append(args, "-f", patched)); err != nil || !t.bisects {
		return err
	}
	return t.bisect(ctx, took)
}

// applyPatch uses kustomize, as a user would, and reads the settings from what that gives.
func (t *trial) applyPatch(ctx context.Context, dir string) (path string, err error) {
	if err := os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("resources: [app.yaml]\npatches: [{path: patch.yaml}]\n"), 0o644); err != nil {
		return "", err
	}
	path = filepath.Join(dir, "patched")
	if err := os.MkdirAll(path, 0o755); err != nil {
		return "", err
	}
	if output, err := exec.CommandContext(ctx, "kubectl", "kustomize", dir, "-o", path).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	text, err := os.ReadFile(filepath.Join(path, "apps_v1_deployment_app.yaml"))
	if err != nil {
		return "", err
	}
	var deployment appsv1.Deployment
	if err := yaml.Unmarshal(text, &deployment); err != nil {
		return "", err
	}
	pod := deployment.Spec.Template.Spec
	t.to.grace = int(*pod.TerminationGracePeriodSeconds)
	if lifecycle := pod.Containers[0].Lifecycle; lifecycle != nil {
		t.to.preStop = int(lifecycle.PreStop.Sleep.Seconds)
	}
	return path, nil
}

func (t *trial) repeat(ctx context.Context, tuning time.Duration, args []string) error {
	var times []time.Duration
	for run := 1; run <= t.lab.runs; run++ {
		outcome, took, err := t.lab.do(ctx, 1, "run", t.dir("run-", run), args...)
		if err != nil {
			return err
		}
		if times = append(times, took); outcome.Status == 0 {
			t.passed++
		} else {
			t.miss("run %d of the patch gave %s", run, outcome)
		}
	}
	slices.Sort(times)
	if t.inRuns = tuning.Seconds() / times[len(times)/2].Seconds(); t.inRuns > mostRuns {
		t.miss("tune took the time of %.1f runs", t.inRuns)
	}
	return nil
}
