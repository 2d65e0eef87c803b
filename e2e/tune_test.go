//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// These run copies side by side themselves, so they do not run beside other tests.

func tune(t *testing.T, dir string, args ...string) (status int, output string) {
	t.Helper()
	outcome := must(shared.Do(t.Context(), "tune", dir, args...))
	t.Log(outcome.Output)
	return outcome.Status, outcome.Output
}

func TestTuneMendsUnsafeSettings(t *testing.T) {
	dir, path := t.TempDir(), manifest(t, "endpoint-removal-race", "replicas: 3", "replicas: 1", "Seconds: 10", "Seconds: 2")
	if status, _ := tune(t, dir, "-f", path, "--long", "/slow?ms=2500", "--margin", "2s"); status != 0 {
		t.Fatalf("got status %d", status)
	}
	if patch := read(dir, "patch.yaml"); !regexp.MustCompile(`(?s)seconds: [34]\n.*GracePeriodSeconds: ([89]|1[01])\n`).MatchString(patch) {
		t.Errorf("got the patch:\n%s", patch)
	}

	workload, _, _ := strings.Cut(read(path), "\n---")
	for name, text := range map[string]string{"app.yaml": workload, "kustomization.yaml": "resources: [app.yaml]\npatches: [{path: patch.yaml}]"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range [][]string{{"kustomize", "."}, {"patch", "--local", "-f", "app.yaml", "--patch-file", "patch.yaml", "-o", "yaml"}} {
		kubectl := exec.CommandContext(t.Context(), "kubectl", args...)
		kubectl.Dir = dir
		if patched, err := kubectl.CombinedOutput(); err != nil || !strings.Contains(string(patched), "sleep:") || !strings.Contains(string(patched), "/healthz") {
			t.Errorf("kubectl %s: %v\n%s", args[0], err, patched)
		}
	}
}

func TestTuneCannotMendTheCode(t *testing.T) {
	dir := t.TempDir()
	status, output := tune(t, dir, "-f", manifest(t, "exit-without-drain", "replicas: 3", "replicas: 1"), "--long", "/slow?ms=500")
	if _, err := os.Stat(filepath.Join(dir, "patch.yaml")); status != 1 || !strings.Contains(output, "exit-without-drain") || err == nil {
		t.Errorf("got status %d, and for the patch %v", status, err)
	}
}

func TestSweep(t *testing.T) {
	status, output := tune(t, t.TempDir(), "-f", manifest(t, "healthy", "replicas: 3", "replicas: 1"), "--sweep", "preStop=0,3,20")
	if status != 0 || !regexp.MustCompile(`preStop 0 s .* lost\npreStop 3 s .* pass\npreStop 20 s +not allowed`).MatchString(output) {
		t.Errorf("got status %d", status)
	}
}
