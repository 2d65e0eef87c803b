package manifest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func kustomized(t *testing.T, kustomization, app string) (Set, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"kustomization.yaml": kustomization, "app.yaml": app} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Input{Kustomize: []string{dir}}.Read()
}

func TestKustomize(t *testing.T) {
	set, err := kustomized(t, "{resources: [app.yaml], namePrefix: prod-, images: [{name: a, newTag: v2}]}", deployment("a"))
	if err != nil || set.refs() != "deployment/prod-a" || set.Images()[0] != "a:v2" {
		t.Errorf("got %s with %v: %v", set.refs(), set.Images(), err)
	}
	_, err = kustomized(t, "resources: [gone.yaml]", "")
	wantError(t, err, "gone.yaml")
}

func TestKustomizeErrorsQuoteNoSecret(t *testing.T) {
	const password = "correct-horse"
	for kustomization, app := range map[string]string{
		"secretGenerator: [{name: s, literals: [" + password + "]}]": "",
		"resources: [app.yaml]":                              "{apiVersion: v1, kind: Secret, stringData: {a: " + password + "}}",
		"patches: [{patch: 'stringData: " + password + "'}]": "",
	} {
		if _, err := kustomized(t, kustomization, app); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%s: %v", kustomization, err)
		}
	}
}

func TestKustomizeKeepsKubectlsOrder(t *testing.T) {
	set, err := kustomized(t, "resources: [app.yaml]", deployment("a")+service("a", ""))
	if err != nil || set.refs() != "service/a, deployment/a" {
		t.Errorf("got %s: %v", set.refs(), err)
	}
}

func TestKustomizeStopsAtTheLimit(t *testing.T) {
	_, err := kustomized(t, "resources: [app.yaml]", deployment("a")+strings.Repeat("#", MaxBytes))
	wantError(t, err, "16 MiB")
}
