package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/report"
	"lastcall/timeline"
)

func runCommand(status *int) *cobra.Command {
	r, parallel := &runner{}, 0
	command := &cobra.Command{
		Use:   "run [SCENARIO.yaml|DIR ...]",
		Short: "Deploy a service, roll it under load, and judge what was lost",
		Example: "  lastcall run -f k8s/\n" +
			"  lastcall run -f k8s/ --short /orders --long 10s\n" +
			"  lastcall run --chart ./chart --set image.tag=v2 --repeat 3\n" +
			"  lastcall run scenarios/",
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("parallel") && (parallel < 1 || parallel > mostParallel) {
				return fmt.Errorf("--parallel must be from 1 to %d", mostParallel)
			}
			plans, err := r.plan(args)
			if err != nil {
				return err
			}
			return r.onCluster(command.Context(), plans, func(ctx context.Context) error {
				if len(plans) > 1 {
					*status, err = r.suite(ctx, plans, parallel)
					return err
				}
				recording, cleanUp, err := r.drill(ctx, plans[0], r.out, r.progress)
				defer cleanUp()
				if err != nil {
					return err
				}
				run := judge(plans[0], recording, r.progress)
				*status = statusOf(run.Outcome())
				return present(run, r.out)
			})
		},
	}
	r.declareFlags(command)
	command.Flags().IntVar(&parallel, "parallel", 0, "run up to `N` scenarios at once (default: as many as the cores allow)")
	return command
}

func judge(plan *drill.Plan, recording *timeline.Recording, progress drill.Progress) report.Run {
	if len(recording.Steps) > 0 {
		for _, advice := range plan.Advice() {
			progress.Say(plan.Secrets.Scrub(fmt.Sprintf("Advice: %s: %s [%s]", advice.Where, advice.Message, advice.Rule)))
		}
	}
	return heldTo(plan, diagnose.Judge(recording))
}

func heldTo(plan *drill.Plan, result *diagnose.Result) report.Run {
	return report.Run{Result: result, ExpectFail: plan.ExpectFail, ExpectCause: plan.ExpectCause}
}
