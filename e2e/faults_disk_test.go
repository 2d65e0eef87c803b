//go:build e2e && faults

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"lastcall/fixtures"
)

// onSmallDisk runs with its output on a tmpfs that only it has mounted.
func onSmallDisk(t *testing.T, size string) (running, *os.Root) {
	out := t.TempDir()
	command := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=$0 tmpfs "$1" && shift && exec "$@"`,
		size, out, shared.Program, "run", "--cluster", shared.Name, "--out", out, "-f", onePod(t, "healthy"))
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	run := follow(t, must(fixtures.Watch(command)), out).await("Deploying")
	disk := must(os.OpenRoot("/proc/" + strconv.Itoa(command.Process.Pid) + "/root" + out))
	t.Cleanup(func() { _ = disk.Close() })
	return run, disk
}

func TestFaultsTheDiskFillsMidRollout(t *testing.T) {
	run, disk := onSmallDisk(t, "1m")
	run.await("Step 1")
	if err := disk.WriteFile("other", make([]byte, 1<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
	run.ends(2, "no space left on device")
	if result, _ := disk.ReadFile("result.json"); strings.Contains(string(result), `"verdict": "pass"`) || strings.Contains(run.Printed(), "FAIL") {
		t.Errorf("there is a verdict on the service:\n%s", result)
	}
	run.checkNothingLeft()
}
