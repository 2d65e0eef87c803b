package report

import (
	"encoding/xml"
	"strings"
	"testing"

	"lastcall/diagnose"
)

func mustHold(t *testing.T, name, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", name, part, clip(text, 4000))
		}
	}
}

func TestOnlyTheExpectedFailureIsGreen(t *testing.T) {
	const pass, fail, doubt, broken = diagnose.Pass, diagnose.Fail, diagnose.Inconclusive, diagnose.Error
	for _, c := range []struct {
		verdict diagnose.Verdict
		cause   string
		want    diagnose.Verdict
	}{
		{fail, "", pass}, {fail, "first", pass}, {fail, "second", fail},
		{pass, "", fail}, {pass, "first", fail}, {doubt, "first", doubt}, {broken, "", broken},
	} {
		run := Run{ExpectFail: true, ExpectCause: c.cause, Result: &diagnose.Result{
			Verdict: c.verdict, Steps: []diagnose.Step{{Number: 1, Verdict: c.verdict}}, Findings: []diagnose.Finding{{Cause: "first"}, {Cause: "second"}},
		}}
		files := filesOf(t, run.Write)
		green := strings.Contains(files["junit.xml"], `failures="0" errors="0"`)
		success := strings.Contains(files["metrics.prom"], `lastcall_success{scenario=""} 1`)
		if run.Outcome() != c.want || green != (c.want == pass) || success != green {
			t.Errorf("%+v: got %s; green in JUnit: %v, in the metrics: %v", c, run.Outcome(), green, success)
		}
	}
}

func TestASuiteSumsUpItsRuns(t *testing.T) {
	suite := Suite{
		{Result: recorded(t, "healthy"), Folder: "healthy"},
		{Result: recorded(t, "signal-ignored"), Folder: "known", ExpectFail: true},
		{Result: &diagnose.Result{Scenario: "late", Verdict: diagnose.Inconclusive, Summary: "not run"}},
		{Result: recorded(t, "exit-without-drain"), Folder: "cut"},
	}
	files := filesOf(t, suite.Write)
	const headline = "4 scenarios: 1 fail, 1 inconclusive, 2 pass"
	mustHold(t, IndexFile, files[IndexFile], headline, `href="./cut/report.html"`, "<td>late</td>", "Expected to fail, and it did.")
	mustHold(t, SummaryFile, files[SummaryFile], "## FAIL: "+headline, "### exit-without-drain")
	var junit junitFile
	if err := xml.Unmarshal([]byte(files["junit.xml"]), &junit); err != nil {
		t.Fatal(err)
	}
	if got := [4]int{len(junit.Suites), junit.Tests, junit.Failures, junit.Errors}; got != [4]int{4, 4, 1, 1} {
		t.Errorf("junit.xml has %v suites, tests, failures and errors", got)
	}
	metrics := files["metrics.prom"]
	mustHold(t, "metrics.prom", metrics, `lastcall_requests{scenario="healthy",result="lost"} 0`, `lastcall_verdict{scenario="late",verdict="inconclusive"} 1`)
	if strings.Contains(metrics, `lastcall_requests{scenario="late"`) || strings.Count(metrics, "# TYPE lastcall_requests ") != 1 {
		t.Errorf("metrics.prom has what was not measured, or a family twice:\n%s", metrics)
	}
}

func TestAComparisonShowsWhatChanged(t *testing.T) {
	before, after := diagnose.Judge(lossyRun("orders")), diagnose.Judge(lossyRun("orders"))
	before.Findings, after.Findings = []diagnose.Finding{{Cause: "stale-route", Requests: 3}}, []diagnose.Finding{{Cause: "exit-hangs"}}
	before.Pods[0].Shutdown = &diagnose.Shutdown{MarginMs: new(1000.0), DrainMs: new(5.0)}
	after.Pods = []diagnose.Pod{{Shutdown: &diagnose.Shutdown{MarginMs: new(9000.0)}}, {Shutdown: &diagnose.Shutdown{MarginMs: new(4000.0)}}}
	after.Verdict, after.Requests.Lost, after.Timings.DisruptionMs = diagnose.Pass, 0, new(5500.0)
	run := Run{Result: after, Baseline: before}
	files := filesOf(t, run.Write)
	mustHold(t, SummaryFile, files[SummaryFile],
		"| Verdict | FAIL | PASS | changed |", "| Lost | 3 | 0 | -3 |", "| Requests sent | 40 | 40 |  |",
		"| stale-route | 3 requests | \\- | not seen now |", "| exit-hangs | \\- | seen | new |",
		"| Least margin before SIGKILL | 1.0 s | 4.0 s | +3.0 s |", "| Longest drain | 5.0 ms | \\- |  |",
		"| Rollout time | 3.0 s | 5.5 s | +2.5 s |", "different numbers of pods.")
	var terminal strings.Builder
	run.Terminal(&terminal, "", false)
	mustHold(t, "the terminal", terminal.String(), "Rollout time", "+2.5 s")
	mustHold(t, PageFile, files[PageFile], "What changed", "not seen now")
}
