package drill

import (
	"context"
	"fmt"
	"slices"

	"lastcall/helm"
	"lastcall/manifest"
	"lastcall/scenarios"
)

// renderRevisions renders each Helm upgrade with no cluster, and returns the secrets of the chart's revisions.
func (p *Plan) renderRevisions() (secrets []string, _ error) {
	if p.chart == nil {
		return nil, nil
	}
	history, secrets := helm.History{*p.chart}, p.chart.Secrets
	// A second round starts from the values that the first one left. Later ones bring nothing new.
	for i, step := range slices.Repeat(p.Steps, min(p.Repeat, 2)) {
		if step.ByHelm && step.Kind == scenarios.Rollback {
			history.Rollback()
		} else if step.ByHelm {
			set, err := p.renderUpgrade(&history, step.Chart)
			if err != nil {
				return nil, fmt.Errorf("step %d (%s): %w", i%len(p.Steps)+1, step.Kind, err)
			}
			p.revisions, secrets = append(p.revisions, set), slices.Concat(secrets, history.Current().Secrets, set.Secrets())
		}
	}
	return secrets, nil
}

func (p *Plan) renderUpgrade(history *helm.History, change scenarios.Chart) (manifest.Set, error) {
	if err := history.Upgrade(change); err != nil {
		return nil, err
	}
	texts, err := history.Current().Render(true)
	if err != nil {
		return nil, err
	}
	set, err := manifest.Input{Texts: texts}.Read()
	if err != nil {
		return nil, err
	}
	set = slices.Concat(p.unreleased(), set)
	for _, tested := range []*manifest.Object{p.target.Workload, &p.target.Service} {
		if tested != nil && !slices.ContainsFunc(set, func(o manifest.Object) bool { return o.Ref() == tested.Ref() }) {
			return nil, fmt.Errorf("the upgrade would remove %s, which is under test: keep its name the same", tested.Ref())
		}
	}
	return set, nil
}

// unreleased gives the manifests that are not Helm's to apply.
func (p *Plan) unreleased() manifest.Set {
	return slices.DeleteFunc(slices.Clone(p.manifests), func(o manifest.Object) bool { return o.Released })
}

// postRender adapts a revision of the chart together with the other manifests, as each may refer to the other.
// Those are applied only with the first revision, and so before its hooks.
func (a *applier) postRender(ctx context.Context, rendered manifest.Set) (released manifest.Set, err error) {
	if workload := a.plan.target.Workload; workload != nil && workload.Released {
		if rendered, err = a.plan.patchWorkload(rendered, a.plan.patches...); err != nil {
			return nil, err
		}
	}
	adapted, changes := slices.Concat(a.plan.unreleased(), rendered).Adapt(a.adaptation)
	if a.installed {
		adapted = slices.DeleteFunc(adapted, func(o manifest.Object) bool { return !o.Released })
	}
	a.installed = true
	return a.applyAdapted(ctx, adapted, changes)
}
