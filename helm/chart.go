// Package helm renders a chart with no cluster, and installs, upgrades and rolls back a release of it.
package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/action"
	anychart "helm.sh/helm/v4/pkg/chart"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"lastcall/manifest"
	"lastcall/scenarios"
	"lastcall/secret"
)

// Chart is a chart with its values: what one revision of a release is made from.
type Chart struct {
	scenarios.Chart
	// Secrets has those of the given values that must reach no output.
	Secrets []string
	// earlier has the values that this revision keeps from those before it.
	earlier []scenarios.Chart
}

// Render checks a chart and its values, names the release, and renders it. It gives nil if no chart is given.
func Render(given scenarios.Chart) (*Chart, []manifest.Text, error) {
	if !given.Given() {
		return nil, nil, nil
	}
	// Helm warns through the default logger, and quotes values as it does.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if given.Path == "" {
		return nil, nil, errors.New("values and a release need a chart: name one with --chart, or a scenario's chart key")
	}
	c, err := Chart{Chart: given}.checked()
	if err != nil {
		return nil, nil, err
	}
	texts, err := c.Render(false)
	return &c, texts, err
}

func (c Chart) checked() (Chart, error) {
	loaded, values, err := c.load()
	if err != nil {
		return Chart{}, err
	}
	c.Release, c.Secrets = cmp.Or(c.Release, loaded.Name()), secretsIn(c.layers(), values)
	return c, nil
}

func (c Chart) layers() []scenarios.Chart {
	return slices.Concat(c.earlier, []scenarios.Chart{c.Chart})
}

// load reads the files anew each time, because Helm changes what it is given.
func (c Chart) load() (*chartv2.Chart, map[string]any, error) {
	if _, err := os.Stat(c.Path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil, fmt.Errorf("the chart %s does not exist: give a folder or a .tgz file, such as `helm pull` fetches", c.Path)
	}
	loaded, err := loader.Load(c.Path)
	if err != nil {
		return nil, nil, fmt.Errorf("the chart %s: %w", c.Path, err)
	}
	var needs []anychart.Dependency
	for _, dependency := range loaded.Metadata.Dependencies {
		needs = append(needs, dependency)
	}
	if err := action.CheckDependencies(loaded, needs); err != nil {
		return nil, nil, fmt.Errorf("the chart %s has dependencies %w; run `helm dependency build` on it", c.Path, err)
	}
	values, err := readValues(c.layers())
	return loaded, values, err
}

// renderInProcess is Chart.Render with no limit on time or memory.
func (c Chart) renderInProcess(upgrade bool) ([]manifest.Text, error) {
	loaded, values, err := c.load()
	if err != nil {
		return nil, err
	}
	var texts []manifest.Text
	install := action.NewInstall(action.NewConfiguration())
	install.DryRunStrategy, install.IsUpgrade = action.DryRunClient, upgrade
	install.ReleaseName, install.Namespace = c.Release, "default"
	// The cluster's version is not known yet, and Helm checks it again at the install.
	loaded.Metadata.KubeVersion = ""
	install.PostRenderer = postRenderer(func(rendered *bytes.Buffer) (_ *bytes.Buffer, err error) {
		texts, err = c.byTemplate(rendered)
		return new(bytes.Buffer), err
	})
	if _, err := install.Run(loaded, values); err != nil {
		return nil, fmt.Errorf("the chart %s: %s", c.Path, secret.New(c.Secrets...).Scrub(err.Error()))
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("the chart %s makes no objects with these values", c.Path)
	}
	// Helm would leave these in the cluster for good, so they are kept out of the release.
	for _, definition := range loaded.CRDObjects() {
		texts = append(texts, manifest.Text{Name: c.place(filepath.ToSlash(definition.Filename)), Content: string(definition.File.Data)})
	}
	return texts, nil
}
