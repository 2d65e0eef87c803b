package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/report"
	"lastcall/scenarios"
	"lastcall/tune"
)

const patchFile, oldPatchFile = "patch.yaml", "patch.yaml.old"

func tuneCommand(status *int) *cobra.Command {
	var (
		r      = &runner{}
		margin *time.Duration
		grid   tune.Grid
	)
	command := &cobra.Command{
		Use:   "tune [SCENARIO.yaml]",
		Short: "Measure a rollout, propose the preStop sleep and grace period, and prove them",
		Example: "  lastcall tune -f k8s/ --long /reports/slow --routing-lag 8s\n" +
			"  lastcall tune -f k8s/ --sweep preStop=0,2,5 --sweep grace=5,10,30",
		RunE: func(command *cobra.Command, args []string) error {
			plans, err := r.plan(args)
			if err != nil {
				return err
			}
			if len(plans) != 1 {
				return fmt.Errorf("tune takes one scenario, and got %d", len(plans))
			}
			tuner, err := tune.New(plans[0], r.flags.RoutingLag != nil, *cmp.Or(margin, new(5*time.Second)), r.try)
			if err != nil {
				return err
			}
			work := tuner.Run
			if command.Flags().Changed("sweep") {
				if err := tuner.CheckSweep(grid); err != nil {
					return fmt.Errorf("--sweep: %w", err)
				}
				work = func(ctx context.Context) (*tune.Outcome, error) { return tuner.Sweep(ctx, grid) }
			}
			return r.onCluster(command.Context(), plans, func(ctx context.Context) error {
				*status, err = r.tune(ctx, plans[0], work)
				return err
			})
		},
	}
	r.declareFlags(command)
	// tune refuses these, and says why.
	command.Flag("attach").Hidden, command.Flag("selector").Hidden = true, true
	command.Flags().Func("margin", "`time` to leave before SIGKILL (default 5s)", optional(&margin, scenarios.ParseDuration))
	command.Flags().Func("sweep", "run a grid in place of tuning: an `axis` such as preStop=0,2,5 or grace=5,10,30", grid.Add)
	return command
}

func (r *runner) try(ctx context.Context, plan *drill.Plan, name string) (*diagnose.Result, error) {
	dir := filepath.Join(r.out, name)
	recording, cleanUp, err := r.drill(ctx, plan, dir, r.progress)
	defer cleanUp()
	if err != nil {
		return nil, err
	}
	result := diagnose.Judge(recording)
	r.progress.Say(fmt.Sprintf("%s: %s, %s", name, result.Verdict, result.Summary))
	return result, report.Write(dir, result)
}

func (r *runner) tune(ctx context.Context, plan *drill.Plan, work func(context.Context) (*tune.Outcome, error)) (int, error) {
	// An earlier patch must not pass for this run's.
	patch := filepath.Join(r.out, patchFile)
	if err := os.Rename(patch, filepath.Join(r.out, oldPatchFile)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return exitError, err
	}
	// The runs share the cluster, so it is opened before any of them.
	if _, err := r.open(ctx); err != nil {
		return exitError, err
	}
	outcome, err := work(ctx)
	r.progress.Status("")
	if err != nil {
		return exitError, err
	}
	if outcome.Blocker != nil {
		report.Terminal(os.Stdout, outcome.Blocker, filepath.Join(r.out, outcome.BlockerName, report.PageFile), inColour())
		fmt.Println()
	}
	fmt.Println(report.Plain(strings.Join(outcome.Text, "\n")))
	if outcome.Patch != nil {
		// A hook that is kept may hold one, and a masked patch would be a broken one.
		if text := string(outcome.Patch); plan.Secrets.Scrub(text) != text {
			return exitError, errors.New("the patch would hold a secret from a hook or a probe, so it is not written: set those values by hand")
		}
		if err := checkPatchFile(r.out, patchFile); err != nil {
			return exitError, err
		}
		if err := os.WriteFile(patch, append([]byte(patchHeader), outcome.Patch...), 0o644); err != nil {
			return exitError, err
		}
		if plan.Chart.Path != "" {
			fmt.Println("Put these settings in the chart's values or templates, as Helm's next upgrade can undo a patch.")
		}
		fmt.Println(report.Plain("Patch: " + patch))
	}
	return statusOf(outcome.Verdict), nil
}
