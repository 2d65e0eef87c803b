package report

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"lastcall/diagnose"
)

func TestWriteMakesTheSameFilesEachTime(t *testing.T) {
	want := []string{"events.csv", "junit.xml", "metrics.prom", "pods.csv", "report.html", "requests.csv", "result.json", "summary.md"}
	for _, result := range []*diagnose.Result{diagnose.Judge(lossyRun("orders")), neverDeployed()} {
		files := written(t, result)
		if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
			t.Errorf("wrote %v, want %v", got, want)
		}
		if !maps.Equal(files, written(t, result)) {
			t.Error("the same result gave different files")
		}
	}
}

func TestOneUnwritableFileDoesNotStopTheRest(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "result.json"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := Write(dir, neverDeployed()); err == nil || !strings.Contains(err.Error(), "result.json") {
		t.Errorf("got %v, want an error that names result.json", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != len(Files) {
		t.Errorf("the folder holds %v, want %v", entries, Files)
	}
}

func TestAPassThatCannotBeWrittenWholeLeavesNoReport(t *testing.T) {
	dir, result := t.TempDir(), recorded(t, "healthy")
	if err := os.Mkdir(filepath.Join(dir, "requests.csv"), 0o755); err != nil {
		t.Fatal(err)
	}
	err := Write(dir, result)
	if entries, _ := os.ReadDir(dir); err == nil || result.Verdict != diagnose.Pass || len(entries) != 1 {
		t.Errorf("a %s gave %v, and left %v", result.Verdict, err, entries)
	}
}

func TestAFileThatCannotBeReplacedIsRemoved(t *testing.T) {
	dir := t.TempDir()
	stale := filepath.Join(dir, "result.json")
	if err := os.WriteFile(stale, []byte(`{ "schemaVersion": 1, "verdict": "pass" }`), 0o644); err != nil {
		t.Fatal(err)
	}
	full := output[int]{"result.json", resultSignature, func(io.Writer, int) error { return syscall.ENOSPC }}
	err := saveAll(dir, []output[int]{full}, 0, diagnose.Fail)
	if entries, _ := os.ReadDir(dir); !errors.Is(err, syscall.ENOSPC) || len(entries) != 0 {
		t.Errorf("got %v, and %v is left", err, entries)
	}
}
