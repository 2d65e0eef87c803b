package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"lastcall/cluster"
	"lastcall/drill"
	"lastcall/manifest"
	"lastcall/report"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// runner is what run and tune share: their inputs, and drills on one cluster.
type runner struct {
	flags      scenarios.Flags
	options    cluster.Options
	out        string
	agentImage string
	pullLogin  bool
	noLogs     bool

	command  *cobra.Command
	progress *report.Progress
	cluster  *cluster.Cluster

	// ending has the work that no report waits for, and leftovers the errors of the clean-ups among it.
	ending    sync.WaitGroup
	mu        sync.Mutex
	leftovers error
}

func (r *runner) declareFlags(command *cobra.Command) {
	r.command, r.progress = command, report.NewProgress(os.Stderr, isTerminal(os.Stderr))
	flags := command.Flags()
	flags.SortFlags = false
	scenarioFlags(flags, &r.flags)
	flags.StringVarP(&r.out, "out", "o", defaultOut, "`folder` for the reports and the recording")
	flags.BoolVar(&r.noLogs, "no-logs", false, "record no log lines of the pods")
	kindFlags(flags, &r.options)
	flags.BoolVar(&r.options.Keep, "keep", false, "keep the kind cluster if this run makes it")
	r.guestFlags(command)
	r.removeStaleReportsFirst(command)
}

// plan checks all input, before anything is made or written.
func (r *runner) plan(paths []string) (plans []*drill.Plan, err error) {
	list := []scenarios.Scenario{{}}
	if len(paths) > 0 {
		if list, err = scenarios.Load(paths); err != nil {
			return nil, err
		}
	}
	if err := r.completeGuest(r.command.Context(), list); err != nil {
		return nil, err
	}
	var files drill.Files
	if slices.Contains(r.flags.Manifests, "-") {
		if files.Stdin, err = io.ReadAll(io.LimitReader(os.Stdin, manifest.MaxBytes+1)); err != nil {
			return nil, err
		}
	}
	var failures []error
	for _, scenario := range list {
		var plan *drill.Plan
		if err = scenario.Complete(r.flags); err == nil {
			plan, err = r.newPlan(scenario, &files)
		}
		if err != nil && len(list) > 1 {
			err = fmt.Errorf("%s: %w", scenario.Name, err)
		}
		plans, failures = append(plans, plan), append(failures, err)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return plans, r.checkOutputDirectory(plans)
}

// onCluster does some work, waits for its clean-ups, and closes the cluster if it was opened.
func (r *runner) onCluster(ctx context.Context, plans []*drill.Plan, work func(context.Context) error) error {
	if slices.ContainsFunc(plans, (*drill.Plan).NeedsWorkers) {
		r.options.Workers = 2
	}
	r.options.Preload = plans[0].Preload(r.agentImage == "" && r.options.AgentRegistry == "")
	err := work(ctx)
	r.ending.Wait()
	if err = errors.Join(err, r.leftovers); r.cluster != nil {
		err = errors.Join(err, r.cluster.Close(context.WithoutCancel(ctx)))
	}
	return err
}

func (r *runner) open(ctx context.Context) (_ *cluster.Cluster, err error) {
	if r.cluster == nil {
		r.cluster, err = cluster.Open(ctx, r.options, r.progress.Say)
	}
	return r.cluster, err
}

// drill runs a plan. Whatever the error, cleanUp must follow: after the reports, which do not wait for it.
func (r *runner) drill(ctx context.Context, plan *drill.Plan, dir string, progress drill.Progress) (_ *timeline.Recording, cleanUp func(), _ error) {
	report.Remove(dir) // an earlier run's verdict must not outlive a crash of this one
	d := drill.New(plan, drill.Options{
		Cluster: r.open, AgentImage: r.agentImage, Dir: dir, Progress: progress, NoLogs: r.noLogs,
		Version: version(), Command: append([]string{"lastcall"}, os.Args[1:]...),
	})
	recording, err := d.Run(ctx)
	progress.Status("")
	return recording, func() { r.cleanUp(ctx, plan, d.CleanUp) }, err
}

// cleanUp goes on beside the next drill, unless it removes what that one might find and use.
func (r *runner) cleanUp(ctx context.Context, plan *drill.Plan, remove func(context.Context) error) {
	ended := make(chan struct{})
	r.ending.Go(func() {
		defer close(ended)
		err := remove(context.WithoutCancel(ctx))
		r.mu.Lock()
		defer r.mu.Unlock()
		r.leftovers = errors.Join(r.leftovers, err)
	})
	if plan.NeedsWholeCluster() {
		select {
		case <-ended:
		case <-ctx.Done():
		}
	}
}
