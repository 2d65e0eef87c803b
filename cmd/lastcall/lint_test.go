package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

func execute(stdin string, args ...string) (stdout string, status int, err error) {
	var out strings.Builder
	root := rootCommand(&status)
	root.SetArgs(args)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(io.Discard)
	err = root.Execute()
	return out.String(), status, err
}

func fixedDemo(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../fixtures/demo/fixed.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLintStatus(t *testing.T) {
	out, status, err := execute("", "lint", "../../fixtures/demo/fixed.yaml")
	if err != nil || status != exitPass || !strings.Contains(out, ": warning: deployment/orders: ") {
		t.Errorf("warnings alone: status %d, %v\n%s", status, err, out)
	}
	broken := strings.NewReplacer("args: []", "terminationGracePeriodSeconds: 9", "name: orders", `name: "or\eders"`).Replace(fixedDemo(t))
	out, status, err = execute(broken, "lint", "-f", "-")
	if err != nil || status != exitFail || !strings.Contains(out, `: error: deployment/or\x1bders: `) || !strings.HasSuffix(out, "[misplaced-field]\n") {
		t.Errorf("a misplaced field: status %d, %v\n%s", status, err, out)
	}
	if _, status, err = execute("kind: [", "lint", "-"); err == nil || graver(status, exitError) != exitError {
		t.Errorf("bad YAML: status %d, %v", status, err)
	}
}
