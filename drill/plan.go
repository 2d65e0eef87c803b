// Package drill takes one scenario from its manifests to a recording.
package drill

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"lastcall/cluster"
	"lastcall/helm"
	"lastcall/loadgen/protocol"
	"lastcall/manifest"
	"lastcall/rollout"
	"lastcall/scenarios"
	"lastcall/secret"
)

// Plan is a scenario that has been checked as far as it can be with no cluster.
type Plan struct {
	scenarios.Scenario
	// Secrets masks what must reach no output.
	Secrets *secret.Scrubber

	manifests manifest.Set
	target    manifest.Target
	// replicaOptions applies to every revision of the workload.
	replicaOptions manifest.ReplicaOptions
	// gateway is the Service of the proxy that URL names.
	gateway manifest.Target
	// upgrades has each upgrade step's manifests, by upgradeKey.
	upgrades map[string]manifest.Set
	// chart is nil unless one is installed. revisions has what each Helm upgrade renders.
	chart     *helm.Chart
	revisions []manifest.Set
	// patches are for the workload each time that the chart is rendered.
	patches  []map[string]any
	archives []*cluster.Archive
	// pinned says that the load must go round the Service, to reach every pod.
	pinned bool
}

// NewPlan reads and checks a complete scenario's manifests.
func NewPlan(scenario scenarios.Scenario, files *Files) (*Plan, error) {
	p := &Plan{Scenario: scenario, upgrades: map[string]manifest.Set{}}
	var err error
	input := manifest.Input{Paths: p.Manifests, Kustomize: p.Kustomize}
	if p.chart, input.Texts, err = helm.Render(p.Chart); err != nil {
		return nil, err
	}
	if p.manifests, err = files.read(input); err != nil {
		return nil, err
	}
	if err := p.check(files); err != nil {
		return nil, err
	}
	if p.fenced() {
		err = slices.Concat(p.sets()...).CheckFenceable()
	}
	return p, err
}

// check finds the service to test in the manifests, and what would stop a step.
func (p *Plan) check(files *Files) (err error) {
	for _, path := range p.ImageArchives {
		archive, err := cluster.ReadArchive(path)
		if err != nil {
			return err
		}
		p.archives = append(p.archives, archive)
	}
	behind := p.manifests
	if p.URL != "" {
		if p.gateway, behind, err = p.manifests.Gateway(p.Gateway().Service, p.Gateway().Port); err != nil {
			return fmt.Errorf("the URL %s must name a proxy's Service, as the copy runs in a namespace of its own: %w", p.URL, err)
		}
	}
	choice := manifest.Choice{Workload: p.Workload, Selector: p.Selector, Service: p.Service, Port: p.Port}
	if p.target, err = p.selectTarget(behind, choice); err != nil {
		return err
	}
	if p.replicaOptions, err = newReplicaOptions(&p.Scenario, p.manifests, p.target.Workload); err != nil {
		return err
	}
	if err := p.checkScale(p.replicas()); err != nil {
		return err
	}
	if p.Name == "" {
		p.Name = p.target.Service.GetName()
		if p.target.Workload != nil {
			p.Name = path.Base(p.target.Workload.Ref())
		}
	}
	for _, class := range p.Classes {
		if _, err := protocol.New(class, protocol.Target{}); err != nil {
			return err
		}
	}
	secrets, err := p.renderRevisions()
	if err != nil {
		return err
	}
	secrets = slices.Concat(secrets, p.Scenario.Secrets(), p.manifests.Secrets())
	for i, step := range p.Steps {
		err := rollout.Check(step, p.manifests, p.target.Workload)
		if step.Kind == scenarios.Upgrade && !step.ByHelm {
			var next manifest.Set
			next, err = files.read(manifest.Input{Paths: step.Manifests, Kustomize: step.Kustomize})
			p.upgrades[upgradeKey(step)], secrets = next, append(secrets, next.Secrets()...)
		}
		if err != nil {
			return fmt.Errorf("step %d (%s): %w", i+1, step.Kind, err)
		}
	}
	p.Secrets = secret.New(secrets...)
	slices.Concat(p.sets()...).RegisterSecrets(p.Secrets)
	return nil
}

func upgradeKey(step scenarios.Step) string {
	return strings.Join(slices.Concat(step.Manifests, step.Kustomize), "\x00")
}

// NeedsWorkers reports whether the scenario needs more than one node.
func (p *Plan) NeedsWorkers() bool {
	return len(p.drains()) > 0
}

// needsDNS reports whether the pods may have anything to look up.
func (p *Plan) needsDNS() bool {
	services := 0
	for _, object := range p.manifests {
		if object.GetKind() == "Service" {
			services++
		}
	}
	return services > 1 || p.target.Headless || p.AllowEgress || p.Tool != nil
}

// sets gives the manifests, and those of each upgrade.
func (p *Plan) sets() []manifest.Set {
	return slices.Concat([]manifest.Set{p.manifests}, p.revisions, slices.Collect(maps.Values(p.upgrades)))
}

func (p *Plan) images() []string {
	images := slices.Clone(p.Images)
	if p.Attach == "" {
		images = slices.Concat(slices.Concat(p.sets()...).Images(), images)
	}
	if p.Tool != nil {
		images = append(images, p.Tool.Image)
	}
	for _, step := range p.Steps {
		if step.Image != "" {
			images = append(images, step.Image)
		}
	}
	return images
}
