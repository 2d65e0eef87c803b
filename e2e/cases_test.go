//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/fixtures"
)

func TestCases(t *testing.T) {
	for _, c := range fixtures.Cases {
		if !c.Quick {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			// Two runs on three nodes can starve a small machine, and then neither can pass.
			if c.Verdict == "fail" {
				t.Parallel()
			}
			dir := t.TempDir()
			outcome := must(shared.RunCase(t.Context(), c, dir))
			if !c.AcceptsVerdict(outcome) || outcome.Verdict == c.Verdict && !c.RightCause(outcome) {
				t.Errorf("got %s and status %d, expected %s:\n%s", outcome, outcome.Status, c.FormatExpected(), outcome.Output)
			}
			if lost := outcome.Requests; c.Cause != "capacity-gap" && 100*lost.LostWithPod < 99*lost.Lost {
				t.Errorf("only %d of %d lost requests name their pod", lost.LostWithPod, lost.Lost)
			}
			checkNothingLeft(t, outcome.Output)
			checkReplay(t, dir, outcome.Status)
			nodes := must(client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{}))
			if slices.ContainsFunc(nodes.Items, func(n corev1.Node) bool { return n.Spec.Unschedulable }) {
				t.Error("a node is left cordoned")
			}
		})
	}
}

func checkReplay(t *testing.T, dir string, status int) {
	t.Helper()
	again := t.TempDir()
	report := exec.CommandContext(t.Context(), shared.Program, "report", filepath.Join(dir, "recording.lastcall"), "--out", again)
	if output, _ := report.CombinedOutput(); report.ProcessState.ExitCode() != status {
		t.Errorf("lastcall report exited with %d, not %d:\n%s", report.ProcessState.ExitCode(), status, output)
	}
	for _, name := range []string{"result.json", "report.html", "requests.csv", "events.csv", "pods.csv", "junit.xml", "summary.md", "recording.lastcall"} {
		if read(dir, name) != read(again, name) {
			t.Errorf("lastcall report gives another %s", name)
		}
	}
}
