package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"lastcall/agent/image"
	"lastcall/drill"
	"lastcall/scenarios"
)

// guestFlags declares the flags for a cluster that is not lastcall's.
func (r *runner) guestFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&r.options.Context, "context", "", "use the cluster of this kube context `name`, and not kind")
	flags.StringVar(&r.options.Kubeconfig, "kubeconfig", "", "the `file` that has that context")
	flags.StringVar(&r.flags.Attach, "attach", "", "test a workload that is there already, as `NAMESPACE/NAME`; it needs --allow too")
	flags.StringArrayVar(&r.options.Allow, "allow", nil, "a workload, node or cluster-scoped object of that context that may be changed, as `KIND/NAME`")
	flags.StringToStringVar(&r.options.Labels, "namespace-label", nil, "a label for the run's namespace, as `NAME=VALUE`; may be repeated")
	flags.StringVar(&r.options.AgentRegistry, "agent-registry", "", "a `repository` to push the agent's image to, where it cannot be side-loaded")
	flags.StringVar(&r.agentImage, "agent-image", "", "the agent's `image`, if it has been pushed already")
	flags.StringVar(&r.options.PullSecret, "agent-pull-secret", "", "`name` of a Secret in the namespace with which to pull that image")
	flags.BoolVar(&r.pullLogin, "agent-pull-login", false, "make such a Secret for the run, of your Docker login to that registry")
	command.Flag("namespace-label").DefValue = "" // or the help shows []
	command.MarkFlagsMutuallyExclusive("context", "cluster")
	command.MarkFlagsMutuallyExclusive("context", "kind-config")
	command.MarkFlagsMutuallyExclusive("agent-registry", "agent-image")
}

// completeGuest checks those flags, and fills in what follows from them.
func (r *runner) completeGuest(ctx context.Context, list []scenarios.Scenario) (err error) {
	options := &r.options
	r.flags.ExternalCluster = options.Context != ""
	options.AttachOnly = r.flags.Attach != "" || !slices.ContainsFunc(list, func(s scenarios.Scenario) bool { return s.Attach == "" })
	if options.Kubeconfig != "" && options.Context == "" {
		return errors.New("--kubeconfig needs --context, so that no cluster is used by accident")
	}
	if err := validation.ValidateLabels(options.Labels, field.NewPath("--namespace-label")).ToAggregate(); err != nil {
		return err
	}
	if options.AgentRegistry != "" {
		if _, err := image.Repository(options.AgentRegistry); err != nil {
			return fmt.Errorf("--agent-registry: %w", err)
		}
	}
	pulled := cmp.Or(r.agentImage, options.AgentRegistry)
	if pulled == "" && (r.pullLogin || options.PullSecret != "") {
		return errors.New("--agent-pull-secret and --agent-pull-login need --agent-registry or --agent-image")
	}
	if r.pullLogin {
		if options.PullLogin, err = image.Login(ctx, pulled); err != nil {
			return fmt.Errorf("--agent-pull-login: %w", err)
		}
	}
	return nil
}

// newPlan reads a scenario's manifests or, if it attaches, the cluster.
func (r *runner) newPlan(scenario scenarios.Scenario, files *drill.Files) (*drill.Plan, error) {
	switch {
	case scenario.Attach == "":
		return drill.NewPlan(scenario, files)
	case r.command.Name() != "run":
		return nil, fmt.Errorf("%s tries settings that lose requests, so it does not attach to a live workload: give it the manifests with -f", r.command.Name())
	case r.options.Context == "":
		return nil, fmt.Errorf("attaching to %s needs --context, to name the cluster that has it", scenario.Attach)
	}
	c, err := r.open(r.command.Context())
	if err != nil {
		return nil, err
	}
	return drill.NewAttachedPlan(r.command.Context(), scenario, c)
}
