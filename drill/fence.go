package drill

import (
	"context"
	"errors"
	"fmt"

	"lastcall/cluster"
)

// fenced reports whether the run's pods are to be kept from reaching out.
func (p *Plan) fenced() bool {
	return !p.AllowEgress && p.Attach == ""
}

// fence returns once no pod that the run deploys can reach out, unless that is allowed.
func (a *applier) fence(ctx context.Context) error {
	n := a.namespace
	if n.OwnsNodes() {
		enforced, err := n.FenceOnNodes(ctx)
		if err == nil && !enforced && a.plan.fenced() {
			a.say("The cluster does not enforce NetworkPolicy, so its nodes now drop the pods' connections to the outside (--allow-egress lifts that)")
		}
		if err == nil || !a.plan.fenced() || ctx.Err() != nil {
			return ctx.Err()
		}
		a.say("Relying on NetworkPolicy alone, after a failure in %v", err)
	}
	if !a.plan.fenced() {
		return nil
	}
	a.options.Progress.Status("checking that the cluster enforces NetworkPolicy")
	image, err := a.agentImage(ctx)
	if err != nil {
		return err
	}
	if a.adaptation.Gate, err = n.ProvePolicy(ctx, image); errors.Is(err, cluster.ErrUnfenced) {
		return fmt.Errorf("%w. A copy of the service could join your real registry or queue, so none was deployed: pass --allow-egress if that is safe", err)
	}
	return err
}
