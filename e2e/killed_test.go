//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// openShared does what a run does first.
func openShared(t *testing.T) string {
	return string(must(exec.CommandContext(t.Context(), shared.Program, "cluster", "up", "--cluster", shared.Name).CombinedOutput()))
}

// It runs alone, as any other run would clear what is left.
func TestAKilledRunIsReadableAndCleared(t *testing.T) {
	run := launch(t, shared, "run", "-f", onePod(t, "healthy"), "--repeat", "20").await("Step 1")
	if said := openShared(t); strings.Contains(said, run.namespace()) {
		t.Errorf("a live run was not spared:\n%s", said)
	}
	run.signal(syscall.SIGKILL)
	run.Status()
	if said := openShared(t); !strings.Contains(said, "Removing the namespace "+run.namespace()) {
		t.Errorf("its namespace was not cleared:\n%s", said)
	}
	run.checkNothingLeft()

	out := t.TempDir()
	report := exec.CommandContext(t.Context(), shared.Program, "report", run.out, "--out", out)
	if said, _ := report.CombinedOutput(); report.ProcessState.ExitCode() != 3 || !strings.Contains(string(said), "cut short") {
		t.Errorf("its recording gives status %d:\n%s", report.ProcessState.ExitCode(), said)
	}
	if !strings.Contains(read(out, "events.csv"), ",ready,") {
		t.Error("its recording lacks the deploy")
	}
}
