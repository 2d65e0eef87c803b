package drill

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lastcall/agent"
	"lastcall/manifest"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/timeline"
)

// These are shares of the deploy timeout, and at its default 60 and 150 s. Eureka can take a minute to show a pod.
const (
	waitForRegistry = 5
	waitForEntries  = 2
)

func (p *Plan) selectTarget(set manifest.Set, choice manifest.Choice) (manifest.Target, error) {
	if p.Registry == nil {
		return set.Select(choice)
	}
	rest, err := set.Registry(p.Registry.Server())
	if err != nil {
		return manifest.Target{}, fmt.Errorf("the registry's URL %s must name a Service in the manifests, "+
			"as a copy of the service must not join your real registry: %w", p.Registry.URL, err)
	}
	return rest.SelectRegistered(choice)
}

// routeByRegistry dials the pods that the registry has listed at any moment of the last cache time. That is
// every pod that some caller could choose, whenever it last fetched the list.
func (d *Drill) routeByRegistry(_ context.Context, _ *agents, start *agent.Start) error {
	spec, plan := d.plan.Registry, &start.Plan
	start.Registry, plan.Lag, plan.PerRequest = spec, spec.CacheTime, true
	d.setup.Direct, d.setup.RoutingLag = true, spec.CacheTime
	d.setup.Registry = &timeline.Registry{Kind: string(spec.Kind), Service: spec.Service}
	return nil
}

// awaitRegistry waits until the registry, if there is one, lists every pod.
func (d *Drill) awaitRegistry(ctx context.Context) error {
	spec, began := d.plan.Registry, d.now()
	if spec == nil {
		return nil
	}
	return d.until(ctx, func() (bool, error) {
		pods := d.stage.Pods()
		missing := slices.IndexFunc(pods, func(p observe.Pod) bool { return !p.Listed })
		problem, lists := d.observer.RegistryState()
		var why string
		share := time.Duration(waitForEntries)
		switch {
		case problem != "":
			why, share = "the registry cannot be read: "+problem, waitForRegistry
		case missing >= 0:
			p := pods[missing]
			why = fmt.Sprintf("the registry does not list pod %s (%s, port %d) under %q, where it has %s: "+
				"check the names and credentials under registry, the port, and that the app registers there", p.Name, p.IP, p.Port, spec.Service, lists)
		default:
			return true, nil
		}
		d.options.Progress.Status(d.plan.Secrets.Scrub("waiting, as " + why))
		if limit := d.plan.DeployTimeout / share; d.now()-began > limit {
			return false, unhealthy(fmt.Sprintf("after %s, %s", limit, why))
		}
		return false, nil
	})
}

// registryLags reports whether callers have yet to learn of a new pod, or to forget an old one. A pod that
// stays listed is waited for until giveUp, and is taken out of gone, since its requests will not end.
func (d *Drill) registryLags(progress *rollout.Progress, gone map[string]bool, giveUp time.Duration) (lags bool) {
	if d.plan.Registry == nil {
		return false
	}
	for _, p := range d.observer.Departed(d.now() - d.plan.Registry.CacheTime) {
		if p.Listed {
			delete(gone, p.IP)
		}
		lags = lags || !p.Listed || d.now() < giveUp
	}
	return lags || slices.ContainsFunc(d.stage.Pods(), func(p observe.Pod) bool { return progress.IsNew(p) && p.Ready && !p.Listed })
}
