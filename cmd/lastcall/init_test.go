package main

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"lastcall/drill"
	"lastcall/scenarios"
)

func writeText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func loadOne(t *testing.T, path string) scenarios.Scenario {
	t.Helper()
	list, err := scenarios.Load([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	return list[0]
}

func TestInitWritesARunnableScenario(t *testing.T) {
	demo := fixedDemo(t)
	t.Chdir(t.TempDir())
	writeText(t, "my #1.yaml", demo+"    - {name: admin, port: 90}\n")
	out := filepath.Join("ci", "orders.yaml")
	args := []string{"init", "-f", "my #1.yaml", "--out", out}
	if _, _, err := execute("", args...); err == nil || !strings.Contains(err.Error(), "--port") {
		t.Fatalf("two ports: %v", err)
	}
	if _, _, err := execute("", append(args, "--port", "90")...); err != nil {
		t.Fatal(err)
	}
	s := loadOne(t, out)
	if s.Workload != "deployment/orders" || s.Service != "orders" || s.Port != "admin" || len(s.Classes) != 0 {
		t.Errorf("got %+v", s)
	}
	if err := s.Complete(scenarios.Flags{}); err != nil {
		t.Fatal(err)
	}
	var fromFlags scenarios.Scenario
	if err := fromFlags.Complete(scenarios.Flags{Manifests: s.Manifests}); err != nil || !reflect.DeepEqual(s.Classes, fromFlags.Classes) {
		t.Errorf("got the classes %+v, expected those of a run with only -f, %+v: %v", s.Classes, fromFlags.Classes, err)
	}
	if _, err := drill.NewPlan(s, &drill.Files{}); err != nil {
		t.Error(err)
	}

	text, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	modeline, rest, _ := strings.Cut(string(text), "\n")
	schema, err := os.ReadFile(filepath.Join("ci", strings.TrimPrefix(modeline, "# yaml-language-server: $schema=")))
	if err != nil || string(schema) != string(scenarios.Schema()) {
		t.Errorf("%q does not name the schema: %v", modeline, err)
	}
	// Sentences start with a capital, and examples do not.
	writeText(t, out, regexp.MustCompile(`# ([^A-Z])`).ReplaceAllString(rest, "$1"))
	if _, _, err := execute("", append(args, "--port", "80")...); err == nil || !strings.Contains(err.Error(), "already exists") {
		t.Errorf("second init: %v", err)
	}
	if s = loadOne(t, out); len(s.Classes) != 1 || s.LongDuration != 10*time.Second || len(s.Steps) != 4 || s.MinMargin == 0 {
		t.Errorf("with the examples switched on: %+v", s)
	}
}

func TestInitFromStandardInput(t *testing.T) {
	demo := fixedDemo(t)
	t.Chdir(t.TempDir())
	out, _, err := execute(demo, "init", "-")
	if err != nil || !strings.Contains(out, "lastcall run lastcall.yaml -f -") {
		t.Fatalf("%v: %s", err, out)
	}
	if s := loadOne(t, "lastcall.yaml"); len(s.Manifests) != 0 || s.Port != "80" {
		t.Errorf("got %+v", s)
	}
}
