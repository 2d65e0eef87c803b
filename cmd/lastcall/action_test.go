package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestTheActionPassesItsInputsAsText(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ ID, Run string } }
	}
	text, err := os.ReadFile("../../action.yml")
	if err == nil {
		err = yaml.Unmarshal(text, &action)
	}
	if err != nil {
		t.Fatal(err)
	}
	var script string
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into the script:\n%s", step.Run)
		}
		if step.ID == "run" {
			script = step.Run
		}
	}

	// In place of lastcall stands a program that prints its arguments and is inconclusive.
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "bin", "lastcall"), []byte("#!/bin/sh\nprintf '%s|' \"$@\"\nexit 3\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	shell := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	shell.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+dir, "GITHUB_OUTPUT="+filepath.Join(dir, "output"), "INPUT_OUT=my out",
		"INPUT_MANIFESTS=k8s/*\r\n\n  b c.yaml\n", "INPUT_ARGS=--long=POST /a?b=$(echo x);`echo y`\\'", "INPUT_SCENARIOS=-odd.yaml")
	printed, _ := shell.CombinedOutput()
	if want := "run|--out=my out|--filename=k8s/*|--filename=b c.yaml|--long=POST /a?b=$(echo x);`echo y`\\'|--|-odd.yaml|"; string(printed) != want {
		t.Errorf("got  %s\nwant %s", printed, want)
	}
	if output, _ := os.ReadFile(filepath.Join(dir, "output")); shell.ProcessState.ExitCode() != exitInconclusive || string(output) != "outcome=inconclusive\n" {
		t.Errorf("got status %d and the output %q", shell.ProcessState.ExitCode(), output)
	}
}
