package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lastcall/diagnose"
)

func TestGeneratedFilesAreRecognized(t *testing.T) {
	for _, result := range []*diagnose.Result{recorded(t, "healthy"), diagnose.Judge(lossyRun(`a "<b>"`)), neverDeployed()} {
		run := Run{Result: result, Folder: "é+1"}
		for _, write := range []func(string) error{run.Write, Suite{run, run}.Write} {
			dir := t.TempDir()
			if err := write(dir); err != nil {
				t.Fatal(err)
			}
			Remove(dir)
			if remaining, _ := os.ReadDir(dir); len(remaining) > 0 {
				t.Errorf("Remove left %v of a run with verdict %s", remaining, result.Verdict)
			}
		}
	}
}

// testdata/first-release has the first lines of each file as the first release wrote it.
func TestFilesOfAnEarlierReleaseAreRecognized(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/first-release")); err != nil {
		t.Fatal(err)
	}
	Remove(dir)
	if remaining, _ := os.ReadDir(dir); len(remaining) > 0 {
		t.Errorf("Remove left %v", remaining)
	}
}

func TestWriteKeepsUserFiles(t *testing.T) {
	run := Run{Result: recorded(t, "healthy")}
	for name, content := range map[string]string{
		"summary.md":  "## Summary\n",
		"junit.xml":   `<?xml version="1.0"?> <testsuites name="a"> <testsuite name="a"> <testcase classname="a.B"/>`,
		"result.json": `{"verdict": "pass"}`,
		"report.html": "<!doctype html>\n<html lang=\"en\">\n<head>\n<title>PASS rate</title>",
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		err := run.Write(filepath.Dir(path))
		Remove(filepath.Dir(path))
		if actual, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(actual) != content {
			t.Errorf("%s: got error %v and content %.40q", name, err, actual)
		}
	}
}

func TestListScenarioDirectories(t *testing.T) {
	dir := t.TempDir()
	if err := (Suite{{Result: neverDeployed(), Folder: "é+1"}}).Write(dir); err != nil {
		t.Fatal(err)
	}
	if actual, expected := ListScenarioDirectories(dir), []string{filepath.Join(dir, "é+1")}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}
