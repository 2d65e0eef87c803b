//go:build e2e && faults

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (r running) pods(selector string) []corev1.Pod {
	return must(client.CoreV1().Pods(r.namespace()).List(r.t.Context(), metav1.ListOptions{LabelSelector: selector})).Items
}

func isRunning(p corev1.Pod) bool {
	return p.Status.Phase == corev1.PodRunning
}

func TestFaultsInterruptWhileDeploying(t *testing.T) {
	run := launch(t, shared, "run", "-f", onePod(t, "healthy")).await("Deploying")
	run.interrupt(syscall.SIGINT, "result.json")
	run.checkNothingLeft()
}

// A service that fails at rest is given 20 s to get better.
func TestFaultsInterruptAtRest(t *testing.T) {
	run := launch(t, shared, "run", "-f", onePod(t, "healthy", "          env:", "          args: [-fault, errors]\n          env:"))
	run.await("checking the service at rest").interrupt(syscall.SIGTERM, "result.json")
	run.checkNothingLeft()
}

func TestFaultsInterruptWhileSettling(t *testing.T) {
	run := launch(t, shared, "run", "-f", onePod(t, "healthy"), "--long", "/slow?ms=3000").await("Step 1")
	eventually(t, "a pod to stop", func() bool {
		return slices.ContainsFunc(run.pods("app"), func(p corev1.Pod) bool { return p.DeletionTimestamp != nil })
	})
	run.interrupt(syscall.SIGINT, "result.json")
	run.checkNothingLeft()
}

func TestFaultsInterruptWhileCleaningUpKeepsTheVerdict(t *testing.T) {
	run := launch(t, shared, "run", "-f", onePod(t, "endpoint-removal-race")).await("Report: ")
	run.signal(syscall.SIGINT)
	run.ends(1, "endpoint-removal-race")
	run.checkNothingLeft()
}

func TestFaultsInterruptedTuneGivesNoPatch(t *testing.T) {
	run := launch(t, shared, "tune", "-f", onePod(t, "healthy")).await("Step 1")
	run.interrupt(syscall.SIGTERM, "measure/result.json")
	if _, err := os.Stat(filepath.Join(run.out, "patch.yaml")); err == nil {
		t.Error("there is a patch")
	}
	run.checkNothingLeft()
}

// deafStep runs a step that takes no notice of being told to stop.
func deafStep(t *testing.T) running {
	dir := filepath.Dir(onePod(t, "healthy"))
	scenario := `{manifests: app.yaml, steps: [{command: [sh, -c, "trap '' TERM; touch begun; sleep 8"]}]}`
	if err := os.WriteFile(filepath.Join(dir, "scenario.yaml"), []byte(scenario), 0o644); err != nil {
		t.Fatal(err)
	}
	run := launch(t, shared, "run", filepath.Join(dir, "scenario.yaml")).await("Step 1")
	eventually(t, "the command", func() bool { _, err := os.Stat(filepath.Join(dir, "begun")); return err == nil })
	return run
}

func TestFaultsReportsDoNotWaitForAStepThatWillNotStop(t *testing.T) {
	run := deafStep(t)
	run.interrupt(syscall.SIGTERM, "result.json")
	run.checkNothingLeft()
}

func TestFaultsASecondSignalEndsItAtOnce(t *testing.T) {
	run := deafStep(t)
	run.signal(syscall.SIGTERM)
	run.await("Interrupt again")
	time.Sleep(time.Second / 2)
	run.signal(syscall.SIGINT)
	if sent := time.Now(); run.Status() != 130 || time.Since(sent) > time.Second {
		t.Errorf("it ended with status %d after %s", run.Status(), time.Since(sent))
	}
	openShared(t)
	run.checkNothingLeft()
}

// The killed run has a temporary folder of its own, as one in another CI job would.
func TestFaultsAKilledRunsAgentsStop(t *testing.T) {
	usual := os.TempDir()
	t.Setenv("TMPDIR", t.TempDir())
	run := launch(t, shared, "run", "-f", onePod(t, "healthy"), "--repeat", "20").await("Step 1")
	t.Setenv("TMPDIR", usual)
	if said := openShared(t); strings.Contains(said, run.namespace()) {
		t.Errorf("a live run was not spared:\n%s", said)
	}
	run.signal(syscall.SIGKILL)
	eventually(t, "its agents to stop", func() bool { return !slices.ContainsFunc(run.pods("lastcall-agent"), isRunning) })
	openShared(t)
	run.checkNothingLeft()
}
