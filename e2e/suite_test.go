//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Two scenarios run side by side and fail in the same way. Only one of them expects that cause.
func TestSuiteHoldsScenariosToWhatTheyExpect(t *testing.T) {
	t.Parallel()
	dir, out, summary := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "summary")
	app := manifest(t, "healthy", "replicas: 3", "replicas: 1")
	for name, cause := range map[string]string{"known": "stale-route", "surprise": "signal-ignored"} {
		scenario := "manifests: [" + app + "]\nexpect: {fail: " + cause + "}\n"
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(scenario), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), shared.Program, "run", dir, "--cluster", shared.Name, "--out", out, "--parallel", "2", "--routing-lag", "5s")
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.Env = append(os.Environ(), "GITHUB_STEP_SUMMARY="+summary)
	printed, _ := command.CombinedOutput()
	output := string(printed)
	if t.Log(output); command.ProcessState.ExitCode() != 1 {
		t.Fatalf("got status %d", command.ProcessState.ExitCode())
	}
	for file, wants := range map[string][]string{
		"index.html":        {"2 scenarios: 1 fail, 1 pass", `href="./known/report.html"`, "but the first cause is stale-route"},
		"junit.xml":         {`<testsuites name="lastcall" tests="2" failures="1" errors="0">`},
		"metrics.prom":      {`lastcall_success{scenario="known"} 1`, `lastcall_success{scenario="surprise"} 0`},
		"known/result.json": {`"verdict": "fail"`},
		"known/report.html": {"and it did.", "--parallel 2 --routing-lag 5s"},
	} {
		for _, want := range wants {
			if !strings.Contains(read(out, file), want) {
				t.Errorf("%s lacks %q", file, want)
			}
		}
	}
	if read(summary) != "\n"+read(out, "summary.md") {
		t.Errorf("the job's summary is not the suite's:\n%s", read(summary))
	}
	deployed := namespaceSaid.FindAllStringIndex(output, -1)
	if len(deployed) < 2 || deployed[1][0] > strings.Index(output, "Report: ") {
		t.Error("the scenarios did not run side by side")
	}
	for _, said := range namespaceSaid.FindAllString(output, -1) {
		checkNothingLeft(t, said)
	}
}
