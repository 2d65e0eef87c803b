package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/report"
)

const demoManifest = "../../fixtures/demo/fixed.yaml"

func createFile(t *testing.T, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// executeWithoutEngine runs lastcall with an empty PATH, so that no cluster can be created.
func executeWithoutEngine(t *testing.T, args ...string) error {
	t.Helper()
	t.Setenv("PATH", t.TempDir())
	original := os.Args
	defer func() { os.Args = original }()
	os.Args = append([]string{"lastcall"}, args...)
	root := rootCommand(new(int))
	root.SetArgs(args)
	for _, command := range root.Commands() {
		command.PersistentPreRun = nil // the signal handler would outlive the test
	}
	return root.ExecuteContext(t.Context())
}

func TestCommandsRefuseToReplaceUserFiles(t *testing.T) {
	scenarioDir := t.TempDir()
	createFile(t, filepath.Join(scenarioDir, "a.yaml"), "steps: restart\n")
	createFile(t, filepath.Join(scenarioDir, "b.yaml"), "steps: restart\n")
	for names, args := range map[string][]string{
		"summary.md junit.xml recording.lastcall":       {"run", "-f", demoManifest},
		"index.html summary.md b/result.json a":         {"run", "-f", demoManifest, scenarioDir},
		"patch.yaml patch.yaml.old measure/report.html": {"tune", "-f", demoManifest},
		"summary.md recording.lastcall":                 {"report", fixed},
	} {
		for name := range strings.FieldsSeq(names) {
			const content = "user data\n"
			dir := t.TempDir()
			path := createFile(t, filepath.Join(dir, name), content)
			err := executeWithoutEngine(t, slices.Concat(args, []string{"--out", dir})...)
			actual, _ := os.ReadFile(path)
			if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), path) || string(actual) != content || len(entries) != 1 {
				t.Errorf("%q with %s: got error %v, content %.40q and files %v", args, name, err, actual, entries)
			}
		}
	}
}

func TestVegetaReplacesOnlyItsOwnFile(t *testing.T) {
	out, path := t.TempDir(), filepath.Join(t.TempDir(), "results.json")
	for range 2 {
		if _, err := runReport(fixed, "--out", out, "--vegeta", path); err != nil {
			t.Fatal(err)
		}
	}
	const vegetaResult = `{"attack":"","seq":0,"code":200,"timestamp":"2027-01-01T00:00:00Z","latency":1,"bytes_out":0,"bytes_in":2}`
	createFile(t, path, vegetaResult)
	out = t.TempDir()
	for _, target := range []string{path, filepath.Join(out, "result.json")} {
		_, err := runReport(fixed, "--out", out, "--vegeta", target)
		actual, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(out); err == nil || !strings.Contains(err.Error(), target) || string(actual) != vegetaResult || len(entries) > 0 {
			t.Errorf("--vegeta %s: got error %v, content %.40q and files %v", target, err, actual, entries)
		}
	}
}

func TestReportRefusesTheDirectoryOfAnotherRun(t *testing.T) {
	out := t.TempDir()
	for _, recording := range []string{faulty, faulty, out} {
		if _, err := runReport(recording, "--out", out); err != nil {
			t.Fatal(err)
		}
	}
	_, err := runReport(fixed, "--out", out)
	if result, _ := os.ReadFile(filepath.Join(out, "result.json")); err == nil || !strings.Contains(string(result), `"verdict": "fail"`) {
		t.Errorf("got error %v and result.json %.60q", err, result)
	}
}

func TestUsageErrorRemovesEarlierReports(t *testing.T) {
	for _, args := range [][]string{
		{"-f", "absent.yaml"}, {"--unknown", "value"}, {"--parallel", "many"}, {"--parallel", "0"}, {"--context", "a", "--cluster", "b"},
	} {
		out, run := t.TempDir(), report.Run{Result: &diagnose.Result{Verdict: diagnose.Pass}, Folder: "orders"}
		if err := errors.Join(run.Write(out), run.Write(filepath.Join(out, "orders")), run.Write(filepath.Join(out, "archive")), report.Suite{run}.Write(out)); err != nil {
			t.Fatal(err)
		}
		if executeWithoutEngine(t, slices.Concat([]string{"run"}, args, []string{"-o", out})...) == nil {
			t.Fatalf("%q is not a usage error", args)
		}
		for name, isKept := range map[string]bool{"result.json": false, "metrics.prom": false, "orders/result.json": false, "archive/result.json": true} {
			if _, err := os.Stat(filepath.Join(out, name)); errors.Is(err, fs.ErrNotExist) == isKept {
				t.Errorf("%q: Stat(%s) returned %v, expected kept=%v", args, name, err, isKept)
			}
		}
	}
}

func TestCheckPatchFile(t *testing.T) {
	const patch = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  template:
    spec:
      containers:
      - lifecycle:
          preStop:
            sleep:
              seconds: 3
        name: app
      terminationGracePeriodSeconds: 9
`
	for name, c := range map[string]struct {
		content                 string
		hasProof, isReplaceable bool
	}{
		"header":          {patchHeader + patch, false, true},
		"earlier release": {patch, true, true},
		"no proof":        {patch, false, false},
		"comment":         {"# reviewed\n" + patch, true, false},
		"other field":     {strings.Replace(patch, "  template:", "  replicas: 2\n  template:", 1), true, false},
	} {
		dir := t.TempDir()
		createFile(t, filepath.Join(dir, patchFile), c.content)
		if c.hasProof {
			createFile(t, filepath.Join(dir, "proof-1", drill.RecordingFile), "")
		}
		if err := checkPatchFile(dir, patchFile); (err == nil) != c.isReplaceable {
			t.Errorf("%s: got %v, expected replaceable=%v", name, err, c.isReplaceable)
		}
	}
}
