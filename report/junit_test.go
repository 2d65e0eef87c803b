package report

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"lastcall/diagnose"
)

func TestJUnitIsGreenOnlyForAPass(t *testing.T) {
	type verdicts = []diagnose.Verdict
	const pass, fail, doubt, broken = diagnose.Pass, diagnose.Fail, diagnose.Inconclusive, diagnose.Error
	for _, c := range []struct {
		run                     diagnose.Verdict
		steps                   verdicts
		tests, failures, errors int
	}{
		{pass, verdicts{pass, pass}, 2, 0, 0},
		{fail, verdicts{pass, fail, doubt}, 3, 1, 1},
		{fail, nil, 1, 1, 0},
		{doubt, verdicts{doubt}, 1, 0, 1},
		{doubt, verdicts{pass}, 2, 0, 1},
		{doubt, nil, 1, 0, 1},
		{broken, verdicts{pass}, 2, 0, 1},
		{broken, nil, 1, 0, 1},
	} {
		t.Run(fmt.Sprint(c.run, c.steps), func(t *testing.T) {
			result := &diagnose.Result{Verdict: c.run}
			for i, verdict := range c.steps {
				result.Steps = append(result.Steps, diagnose.Step{Number: i + 1, Verdict: verdict})
			}
			text := written(t, result)["junit.xml"]
			var file junitFile
			if err := xml.Unmarshal([]byte(text), &file); err != nil {
				t.Fatal(err)
			}
			want := [3]int{c.tests, c.failures, c.errors}
			for what, got := range map[string][3]int{
				"the file's totals":  {file.Tests, file.Failures, file.Errors},
				"the suite's totals": {file.Suites[0].Tests, file.Suites[0].Failures, file.Suites[0].Errors},
				"the elements":       {strings.Count(text, "<testcase "), strings.Count(text, "<failure "), strings.Count(text, "<error ")},
			} {
				if got != want {
					t.Errorf("%s give %v tests, failures and errors, want %v", what, got, want)
				}
			}
		})
	}
}

func TestJUnitGivesAReasonOnce(t *testing.T) {
	result := neverDeployed()
	var file junitFile
	if err := xml.Unmarshal([]byte(written(t, result)["junit.xml"]), &file); err != nil {
		t.Fatal(err)
	}
	if got := file.Suites[0].Cases[0].Error.Text; got != result.Reasons[0] {
		t.Errorf("got %q, want %q", got, result.Reasons[0])
	}
}
