package helm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"pgregory.net/rapid"

	"lastcall/manifest"
	"lastcall/scenarios"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// created is what helm create makes, with more files, given as name and text in turn.
func created(t *testing.T, files ...string) string {
	t.Helper()
	dir, err := chartutil.Create("orders", t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if path := filepath.Join(dir, file[0]); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			err = os.WriteFile(path, []byte(file[1]), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func objects(t *testing.T, c Chart) manifest.Set {
	t.Helper()
	texts, err := c.Render(false)
	if err != nil {
		t.Fatal(err)
	}
	set, err := manifest.Input{Texts: texts}.Read()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestRevisions(t *testing.T) {
	dir := created(t, "prod.yaml", "image: {repository: app, tag: v0}",
		"crds/a.yaml", "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}")
	first, _, err := Render(scenarios.Chart{Path: dir, Values: []string{filepath.Join(dir, "prod.yaml")}, Set: []string{"image.tag=v1"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range objects(t, *first) {
		if o.Released == (o.GetKind() == "CustomResourceDefinition") || !strings.HasPrefix(o.File, dir) {
			t.Errorf("%s at %s: released is %v", o.Ref(), o.Where(), o.Released)
		}
	}
	history := History{*first}
	for _, step := range []struct{ set, want string }{
		{"image.tag=v2", "app:v2"}, {"image.repository=next", "next:v2"}, {"", "app:v2"}, {"image.tag=v3", "app:v3"},
	} {
		if step.set == "" {
			history.Rollback()
		} else if err := history.Upgrade(scenarios.Chart{Set: []string{step.set}}); err != nil {
			t.Fatal(err)
		}
		if got := objects(t, history.Current()).Workloads(); got[0].Ref() != "deployment/orders" || got.Images()[0] != step.want {
			t.Errorf("after %q: %s has %v", step.set, got[0].Ref(), got.Images())
		}
	}
}

func TestRenderRefuses(t *testing.T) {
	const password = "correct-horse"
	bad := created(t, "bad.yaml", "a: b\nc: ["+password, "templates/fail.yaml", `{{ fail .Values.password }}`)
	needy := created(t, "Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0, dependencies: [{name: db, version: 1.0.0}]}")
	for want, given := range map[string]scenarios.Chart{
		"need a chart":          {Set: []string{"a=b"}},
		"helm pull":             {Path: "bitnami/nginx"},
		"Chart.yaml":            {Path: t.TempDir()},
		"helm dependency build": {Path: needy},
		"bad.yaml line 2":       {Path: bad, Values: []string{filepath.Join(bad, "bad.yaml")}},
		"cannot set token":      {Path: bad, Set: []string{"token=a," + password}},
		"with no name":          {Path: bad, Set: []string{password}},
		"fail.yaml":             {Path: bad, Set: []string{"password=" + password}},
		"[redacted]":            {Path: bad, Set: []string{"password=" + password[:4]}},
		"[redacted] from":       {Path: created(t, "templates/fail.yaml", `{{ fail .Values.a }}`), Set: []string{"a=" + password + " from outside"}, FromEnv: []string{password}},
		"release name":          {Path: bad, Release: "No Good"},
	} {
		if _, _, err := Render(given); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), password) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestIsSecret(t *testing.T) {
	const random = "0a1b2c3d4e5f60718293a4b5c6d7e8f9"
	for want, assignments := range map[bool][]string{
		true:  {"db.password=hunter22", "pin.secret=123456", "a=b,apiKey=x", "seed=" + random, "db=postgres://a:b@db", "env[0].name=DB_PASSWORD,env[0].value=x"},
		false: {"image.tag=" + random, "auth.existingSecret=orders", "auth.enabled=true", "replicaCount=2", "imagePullSecrets[0].name=registry"},
	} {
		for _, assignment := range assignments {
			if IsSecret(assignment) != want {
				t.Errorf("IsSecret(%q) = %v", assignment, !want)
			}
		}
	}
}

func TestNoAssignmentShowsItsValueInAnError(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		signs := rapid.StringMatching(`[a,.=\[\]{}\\0-]{0,6}`)
		assignment := "token=" + signs.Draw(r, "before") + "hunter22" + signs.Draw(r, "after")
		if _, err := readValues([]scenarios.Chart{{Set: []string{assignment}}}); err != nil && strings.Contains(err.Error(), "hunter22") {
			r.Fatal(err)
		}
	})
}
