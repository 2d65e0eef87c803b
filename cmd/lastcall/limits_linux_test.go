package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// TestOversizedInputIsRefusedUnderAMemoryCap runs itself again with RLIMIT_DATA set, which subprocesses inherit.
func TestOversizedInputIsRefusedUnderAMemoryCap(t *testing.T) {
	const cappedVariable, maxDataBytes = "LASTCALL_TEST_MEMORY_CAP", 1 << 30
	if os.Getenv(cappedVariable) == "" {
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
		command.Env = append(os.Environ(), cappedVariable+"=1")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v:\n%.2000s", err, output)
		}
		return
	}
	if !isRaceEnabled() {
		if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: maxDataBytes, Max: maxDataBytes}); err != nil {
			t.Fatal(err)
		}
	}
	buildManifest := func(aliasCount int) string {
		return "{apiVersion: x.io/v1, kind: X, metadata: {name: x}, a: &a " + strings.Repeat("a", 200_000) + ", b: [" + strings.Repeat("*a,", aliasCount) + "]}\n---\n"
	}
	for _, text := range []string{buildManifest(7000), strings.Repeat(buildManifest(50), 3)} {
		path := createFile(t, filepath.Join(t.TempDir(), "app.yaml"), text)
		if _, _, err := execute("", "lint", "-f", path); err == nil || !strings.Contains(err.Error(), "aliases of this document") {
			t.Errorf("manifest of %d bytes: got error %v", len(text), err)
		}
	}
	chart := t.TempDir()
	createFile(t, filepath.Join(chart, "Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}")
	for _, template := range []string{
		"{{ range until 100000 }}{{ range until 100000 }}" + strings.Repeat("a", 1000) + "{{ end }}{{ end }}",
		"{{ repeat 4000000000 `a` }}",
	} {
		createFile(t, filepath.Join(chart, "templates", "app.yaml"), template)
		if _, _, err := execute("", "lint", "--chart", chart); err == nil || !strings.Contains(err.Error(), "exceeds the memory limit") {
			t.Errorf("template %.60q: got error %v", template, err)
		}
	}
}

// isRaceEnabled reports whether the race detector, whose shadow memory exceeds any cap, is compiled in.
func isRaceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
