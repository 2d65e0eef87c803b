package helm

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/yaml"

	"lastcall/manifest"
	"lastcall/scenarios"
	"lastcall/secret"
)

// Adapt turns a chart's objects into those that are to be in the release.
type Adapt func(context.Context, manifest.Set) (manifest.Set, error)

// Release is a Helm release in a run's namespace. Its methods wait for hooks, and not for pods.
type Release struct {
	config    *action.Configuration
	namespace string
	adapt     Adapt
	history   History
	secrets   *secret.Scrubber
}

// NewRelease prepares a release, for Install. A chart can make up secrets each time it is rendered, and those are added to secrets.
func NewRelease(chart Chart, cluster genericclioptions.RESTClientGetter, namespace string, adapt Adapt, secrets *secret.Scrubber) (*Release, error) {
	r := &Release{config: action.NewConfiguration(), namespace: namespace, adapt: adapt, history: History{chart}, secrets: secrets}
	return r, r.config.Init(cluster, namespace, "secret")
}

// Install makes the first revision.
func (r *Release) Install(ctx context.Context, timeout time.Duration) error {
	chart := r.history.Current()
	loaded, values, err := chart.load()
	if err == nil {
		install := action.NewInstall(r.config)
		install.ReleaseName, install.Namespace, install.SkipCRDs = chart.Release, r.namespace, true
		install.WaitStrategy, install.Timeout, install.PostRenderer = kube.HookOnlyStrategy, timeout, r.postRenderer(ctx, chart)
		_, err = install.RunWithContext(ctx, loaded, values)
	}
	return r.explain("install", err)
}

// Upgrade makes a revision with the change.
func (r *Release) Upgrade(ctx context.Context, change scenarios.Chart, timeout time.Duration) error {
	if err := r.history.Upgrade(change); err != nil {
		return err
	}
	chart := r.history.Current()
	loaded, values, err := chart.load()
	if err == nil {
		upgrade := action.NewUpgrade(r.config)
		// An image or a scale step may have taken over a field.
		upgrade.Namespace, upgrade.ResetValues, upgrade.ForceConflicts = r.namespace, true, true
		upgrade.WaitStrategy, upgrade.Timeout, upgrade.PostRenderer = kube.HookOnlyStrategy, timeout, r.postRenderer(ctx, chart)
		_, err = upgrade.RunWithContext(ctx, chart.Release, loaded, values)
	}
	return r.explain("upgrade", err)
}

// Rollback returns to the revision before.
func (r *Release) Rollback(ctx context.Context, timeout time.Duration) error {
	r.history.Rollback()
	rollback := action.NewRollback(r.config)
	rollback.WaitStrategy, rollback.Timeout, rollback.ForceConflicts = kube.HookOnlyStrategy, timeout, true
	// Helm's rollback takes no context.
	done := make(chan error, 1)
	go func(name string) { done <- rollback.Run(name) }(r.history.Current().Release)
	select {
	case err := <-done:
		return r.explain("rollback", err)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *Release) explain(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the Helm %s of %s: %s", what, r.history.Current().Path, r.secrets.Scrub(err.Error()))
}

func (r *Release) postRenderer(ctx context.Context, chart Chart) postRenderer {
	return func(rendered *bytes.Buffer) (*bytes.Buffer, error) {
		texts, err := chart.byTemplate(rendered)
		if err != nil {
			return nil, err
		}
		set, err := manifest.Input{Texts: texts}.Read()
		if err != nil {
			return nil, err
		}
		set.RegisterSecrets(r.secrets)
		if set, err = r.adapt(ctx, set); err != nil {
			return nil, err
		}
		var out bytes.Buffer
		for _, object := range set {
			text, err := yaml.Marshal(object.Object)
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(&out, "---\n%s", text)
		}
		return &out, nil
	}
}
