package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const faulty, fixed = "../../diagnose/testdata/endpoint-removal-race.lastcall", "../../diagnose/testdata/healthy.lastcall"

func runReport(args ...string) (status int, err error) {
	command := reportCommand(&status)
	command.SilenceUsage, command.SilenceErrors = true, true
	command.SetArgs(args)
	err = command.Execute()
	return status, err
}

func TestReportComparesAndAddsToTheJobSummary(t *testing.T) {
	old, out, summary := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "summary")
	t.Setenv("GITHUB_STEP_SUMMARY", summary)
	if status, err := runReport(faulty, "--out", old); status != exitFail || err != nil {
		t.Fatal(status, err)
	}
	if status, err := runReport(fixed, "--compare", old, "--out", out); status != exitPass || err != nil {
		t.Fatal(status, err)
	}
	text, _ := os.ReadFile(summary)
	for _, want := range []string{"\n## FAIL: ", "\n## PASS: ", "| Verdict | FAIL | PASS |"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("the job's summary lacks %q:\n%s", want, text)
		}
	}

	for want, args := range map[string][]string{
		"holds the old run": {fixed, "--compare", old, "--out", old},
		"is a recording":    {old, "--out", out, "--vegeta", recordingAt(old)},
		"--compare: ":       {fixed, "--compare", summary, "--out", out},
	} {
		if _, err := runReport(args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", args, err, want)
		}
	}
}

func TestAFullJobSummaryIsLeftAsItIs(t *testing.T) {
	summary := filepath.Join(t.TempDir(), "summary")
	t.Setenv("GITHUB_STEP_SUMMARY", summary)
	if err := os.WriteFile(summary, make([]byte, jobSummaryLimit-10), 0o644); err != nil {
		t.Fatal(err)
	}
	status, err := runReport(fixed, "--out", t.TempDir())
	if text, _ := os.ReadFile(summary); status != exitPass || err != nil || len(text) != jobSummaryLimit-10 {
		t.Errorf("got status %d, %v and %d bytes", status, err, len(text))
	}
}
