package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lastcall/cluster"
	"lastcall/helm"
	"lastcall/manifest"
)

// applier puts the plan's images and manifests into the run's namespace.
type applier struct {
	*Drill
	adaptation manifest.Options
	// release is nil unless there is a chart.
	release   *helm.Release
	installed bool
}

// newApplier refuses pods that cannot be made to fit the cluster, and an account that may not deploy them.
func (d *Drill) newApplier(ctx context.Context) (a *applier, err error) {
	room, err := d.namespace.Room(ctx, d.plan.agents())
	if err != nil {
		return nil, fmt.Errorf("finding what room the cluster has: %w", err)
	}
	if room != nil {
		scaledTo := 0
		for _, step := range d.plan.Steps {
			scaledTo = max(scaledTo, step.Replicas)
		}
		for _, set := range d.plan.sets() {
			if err := room.Reserve(set, int64(scaledTo), d.plan.replicaOptions); err != nil {
				return nil, err
			}
		}
	}
	a = &applier{Drill: d, adaptation: manifest.Options{
		Namespace: d.namespace.Name, Service: d.setup.Service, Room: room, Replicas: d.plan.replicaOptions,
	}}
	if err := a.checkAccess(ctx); err != nil {
		return nil, err
	}
	if d.plan.chart != nil {
		a.release, err = helm.NewRelease(*d.plan.chart, cluster.Getter{Namespace: d.namespace}, d.namespace.Name, a.postRender, d.plan.Secrets)
	}
	return a, err
}

func (a *applier) loadImages(ctx context.Context) (err error) {
	images := a.plan.images()
	for _, archive := range a.plan.archives {
		if !slices.ContainsFunc(images, archive.Has) {
			a.sayChanges(fmt.Sprintf("Used no image of %s, as the manifests name none of: %s.", archive.Path, strings.Join(archive.Names(), ", ")))
		}
	}
	a.adaptation.Local, err = a.namespace.SideLoad(ctx, images, a.plan.archives)
	return err
}

// prepare does side by side what must come before the first pod.
func (a *applier) prepare(ctx context.Context) error {
	if a.namespace.Attached {
		return errors.Join(a.loadImages(ctx), a.namespace.AwaitRest(ctx, a.plan.target))
	}
	fenced := make(chan error, 1)
	go func() { fenced <- a.fence(ctx) }()
	return cmp.Or(a.loadImages(ctx), <-fenced)
}

func (a *applier) install(ctx context.Context) error {
	if a.namespace.Attached {
		a.say("Attaching to %s in the namespace %s", a.setup.Workload, a.namespace.Name)
		return nil
	}
	a.say("Deploying %s in the namespace %s", a.setup.Workload, a.namespace.Name)
	if a.release != nil {
		return a.release.Install(ctx, a.plan.DeployTimeout)
	}
	return a.apply(ctx, a.plan.manifests)
}

func (a *applier) apply(ctx context.Context, set manifest.Set) error {
	adapted, changes := set.Adapt(a.adaptation)
	_, err := a.applyAdapted(ctx, adapted, changes)
	return err
}

// applyAdapted returns the objects that are left for Helm to apply.
func (a *applier) applyAdapted(ctx context.Context, adapted manifest.Set, changes []string) (manifest.Set, error) {
	released, skipped, err := a.namespace.Apply(ctx, adapted)
	a.sayChanges(slices.Concat(changes, skipped)...)
	return released, err
}

// sayChanges says and records each change that has not been said before.
func (d *Drill) sayChanges(changes ...string) {
	for _, change := range changes {
		if !slices.Contains(d.setup.Changes, change) {
			d.setup.Changes = append(d.setup.Changes, change)
			d.say("%s", change)
		}
	}
	d.recordSetup()
}
