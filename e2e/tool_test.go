//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/diagnose"
	"lastcall/fixtures"
)

// runVegeta runs a healthy service beside vegeta, with the given flags for that.
func runVegeta(t *testing.T, dir, flags string) fixtures.Outcome {
	app := manifest(t, "healthy", "replicas: 3", "replicas: 1")
	scenario := filepath.Join(filepath.Dir(app), "vegeta.yaml")
	must(0, os.WriteFile(filepath.Join(filepath.Dir(app), "targets.txt"), []byte("GET http://app/\n"), 0o644))
	must(0, os.WriteFile(scenario, fmt.Appendf(nil, `manifests: app.yaml
tool:
  format: vegeta
  image: lastcall-vegeta:latest
  args: "attack -targets=targets.txt -output=$(LASTCALL_RESULTS) %s"
  env: {KEY: hush-in-a-variable}
  files: targets.txt
`, flags), 0o644))
	return must(shared.Run(t.Context(), dir, scenario))
}

func classOf(dir, name string) (class diagnose.Class) {
	var result struct{ Classes []diagnose.Class }
	must(0, json.Unmarshal([]byte(read(dir, "result.json")), &result))
	for _, c := range result.Classes {
		if c.Name == name {
			class = c
		}
	}
	return class
}

// admitRestricted asks whether a namespace at the restricted Pod Security level would take the first load tool's pod that it sees.
func admitRestricted(ctx context.Context) error {
	namespace, err := client.CoreV1().Namespaces().Create(ctx, &corev1.Namespace{
		GenerateName: "restricted-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	defer func() {
		_ = client.CoreV1().Namespaces().Delete(context.WithoutCancel(ctx), namespace.Name, metav1.DeleteOptions{})
	}()
	for ; ; time.Sleep(time.Second) {
		pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: "lastcall-agent=collector"})
		if err != nil {
			return err
		}
		if len(pods.Items) > 0 {
			pod := &corev1.Pod{Name: "tool", Spec: pods.Items[0].Spec}
			_, err := client.CoreV1().Pods(namespace.Name).Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
			return err
		}
	}
}

func TestVegetaBesideOurLoad(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	dir, admitted := t.TempDir(), make(chan error, 1)
	go func() { admitted <- admitRestricted(ctx) }()
	outcome := runVegeta(t, dir, "-rate=50")
	cancel()
	if counts := classOf(dir, "vegeta").Requests; outcome.Verdict != "pass" || counts.OK < 200 || counts.Lost > 0 {
		t.Errorf("got %s, and for vegeta %+v:\n%s", outcome, counts, outcome.Output)
	}
	if err := <-admitted; err != nil {
		t.Errorf("under restricted Pod Security: %v", err)
	}
	checkNothingLeft(t, outcome.Output)
}

func TestAToolThatEndsEarlyGivesNoPass(t *testing.T) {
	t.Parallel()
	// The hook alone makes the step outlast this.
	outcome := runVegeta(t, t.TempDir(), "-duration=5s")
	if outcome.Verdict == "error" {
		// A slow machine had not begun the step by then.
		wantAll(t, outcome.Output, "before the first step it exited with code 0")
	} else if wantAll(t, outcome.Output, "needs a longer duration"); outcome.Verdict != "inconclusive" {
		t.Errorf("got %s", outcome)
	}
}
