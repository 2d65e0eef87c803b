package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/report"
	"lastcall/timeline"
)

// suite runs several scenarios on one cluster, and sums them up.
func (r *runner) suite(ctx context.Context, plans []*drill.Plan, parallel int) (status int, err error) {
	if parallel == 0 && r.options.Context != "" {
		parallel = 1 // this machine's cores say nothing of that cluster
	}
	names, runs, failures := folders(plans), make(report.Suite, len(plans)), make([]error, len(plans))
	for _, name := range names {
		report.Remove(filepath.Join(r.out, name))
	}
	doubtful := make([]bool, len(plans))
	attempt := func(i int) {
		dir, progress := filepath.Join(r.out, names[i]), named{plans[i].Secrets.Scrub(plans[i].Name), r.progress}
		recording, cleanUp, err := r.drill(ctx, plans[i], dir, progress)
		defer cleanUp()
		if err == nil {
			run := judge(plans[i], recording, progress)
			run.Folder, doubtful[i] = names[i], mayBeFromCrowding(run)
			r.progress.Above(func() { err = present(run, dir); fmt.Println() })
			run.Attempts, run.Events = nil, nil // the suite needs only the figures
			runs[i] = run
		}
		failures[i] = errors.Join(failures[i], err)
	}

	prepared := make(chan error, 1)
	r.ending.Go(func() { prepared <- r.prepare(ctx) })
	select {
	case err = <-prepared:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		err = nil
	} else if err == nil {
		for i, crowded := range newSchedule(plans, parallel, runtime.GOMAXPROCS(0)).run(ctx, attempt) {
			if crowded && doubtful[i] && ctx.Err() == nil {
				r.ending.Wait()
				r.progress.Say(runs[i].Scenario + ": Running it again alone, as the others may have starved it")
				attempt(i)
			}
		}
	}
	for i, plan := range plans {
		if runs[i].Result == nil {
			runs[i] = notRun(plan, errors.Join(err, failures[i]))
		}
	}
	r.progress.Status("")
	unwritten := runs.Write(r.out)
	runs.Terminal(os.Stdout, pathUnless(unwritten, r.out, report.IndexFile), inColour())
	if unwritten == nil {
		addToJobSummary(r.out)
	}
	return statusOf(runs.Outcome()), errors.Join(err, unwritten, errors.Join(failures...))
}

// prepare does once what the runs would otherwise race to do.
func (r *runner) prepare(ctx context.Context) error {
	c, err := r.open(ctx)
	if err == nil && r.agentImage == "" && c.HasNodeAccess() {
		_, err = c.LoadAgent(ctx)
	}
	return err
}

// mayBeFromCrowding holds for a run that proved nothing, or that lost nothing and found no room for
// its pods. No other fail gets a second try, which could hide a fault that does not show every time.
func mayBeFromCrowding(run report.Run) bool {
	if run.Verdict != diagnose.Fail {
		return run.Verdict != diagnose.Pass
	}
	return run.Requests.Lost == 0 &&
		!slices.ContainsFunc(run.Findings, func(f diagnose.Finding) bool { return f.Severity == diagnose.Failing && f.Cause != "rollout-stalled" }) &&
		slices.ContainsFunc(run.Events, func(e timeline.Event) bool {
			return e.Kind == timeline.Warning && strings.Contains(e.Text, "FailedScheduling")
		})
}

func notRun(plan *drill.Plan, err error) report.Run {
	result := &diagnose.Result{Scenario: plan.Secrets.Scrub(plan.Name), Verdict: diagnose.Inconclusive, Summary: "not run: the suite was interrupted"}
	if err != nil {
		result.Verdict, result.Summary = diagnose.Error, plan.Secrets.Scrub("not run: "+err.Error())
	}
	return heldTo(plan, result)
}

// named tells one scenario's progress from the others'.
type named struct {
	name     string
	progress *report.Progress
}

func (n named) Say(text string) {
	n.progress.Say(n.name + ": " + text)
}

func (n named) Status(text string) {
	if text != "" {
		text = n.name + ": " + text
	}
	n.progress.Status(text)
}

var unsafeInPath = regexp.MustCompile(`[^\pL\pN._-]+|^\.+`)

// folders names a folder for each scenario, apart from the others and from the suite's own files.
func folders(plans []*drill.Plan) []string {
	reserved := append([]string{report.IndexFile, drill.RecordingFile}, report.Files...)
	taken := reserved
	for _, plan := range plans {
		name := unsafeInPath.ReplaceAllString(plan.Name, "-")
		for slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }) {
			name += "_"
		}
		taken = append(taken, name)
	}
	return taken[len(reserved):]
}
