package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"lastcall/lint"
	"lastcall/report"
	"lastcall/scenarios"
)

func lintCommand(status *int) *cobra.Command {
	var from scenarios.Flags
	command := &cobra.Command{
		Use:   "lint [-f] MANIFESTS ...",
		Short: "Find the faults that the manifests show, with no cluster",
		Long: "Find the faults of a rollout that the manifests show, with no cluster.\n\n" +
			"Exit status: 0 nothing or only warnings, 1 something is certain to break, 2 unreadable input.",
		Example: "  lastcall lint -f k8s/\n  lastcall lint -k overlays/prod\n  lastcall lint --chart ./chart --values prod.yaml",
		RunE: func(command *cobra.Command, args []string) error {
			from.Manifests = slices.Concat(from.Manifests, args)
			input, err := inputOf(from, command.InOrStdin())
			if err != nil {
				return err
			}
			set, err := input.Survey()
			if err != nil {
				return err
			}
			findings, certain := lint.Check(set), 0
			for _, finding := range findings {
				fmt.Fprintln(command.OutOrStdout(), report.Plain(finding.String()))
				if finding.Certain {
					certain++
					*status = exitFail
				}
			}
			fmt.Fprintf(command.ErrOrStderr(), "Workloads checked: %d. Errors: %d. Warnings: %d.\n", len(set.Workloads()), certain, len(findings)-certain)
			return nil
		},
	}
	command.Flags().SortFlags = false
	inputFlags(command.Flags(), &from)
	return command
}
