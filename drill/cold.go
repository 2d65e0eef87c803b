package drill

import (
	"context"
	"slices"
	"strings"
	"sync"

	"lastcall/cluster"
	"lastcall/manifest"
)

// Preload gives a cluster.Options.Preload for the plan's images and, with agent, the agent's. A drill
// loads whatever is still missing, so errors are left for it to report.
func (p *Plan) Preload(agent bool) func(context.Context, *cluster.Cluster) {
	return func(ctx context.Context, c *cluster.Cluster) {
		var loading sync.WaitGroup
		defer loading.Wait()
		if agent {
			loading.Go(func() { _, _ = c.LoadAgent(ctx) })
		}
		_, _ = c.SideLoad(ctx, p.images(), p.archives)
	}
}

// awaitCluster waits for what a new cluster still lacks, if the pods may need it as they start.
func (d *Drill) awaitCluster(ctx context.Context, c *cluster.Cluster) error {
	if d.plan.needsDNS() {
		return c.AwaitDNS(ctx)
	}
	// A pod with a role may call the API server, through its Service.
	if slices.ContainsFunc(d.plan.manifests, func(o manifest.Object) bool { return strings.HasSuffix(o.GetKind(), "RoleBinding") }) {
		return c.AwaitRouting(ctx)
	}
	return ctx.Err()
}
