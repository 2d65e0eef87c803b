package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"lastcall/diagnose"
)

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr,omitempty"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    string        `xml:"time,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

func writeJUnit(w io.Writer, runs Suite) error {
	file := junitFile{Name: "lastcall"}
	for _, run := range runs {
		suite := newJUnitSuite(run)
		file.Suites = append(file.Suites, suite)
		file.Tests, file.Failures, file.Errors = file.Tests+suite.Tests, file.Failures+suite.Failures, file.Errors+suite.Errors
	}
	if len(runs) == 1 {
		file.junitTotals = file.Suites[0].junitTotals
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func newJUnitSuite(run Run) (suite junitSuite) {
	suite.Name, suite.Time = oneLine(cmp.Or(subject(run.Result), "lastcall")), junitTime(run.Timings.TotalMs)
	whole := junitDetails(reasons(run.Summary, run.Reasons), run.Findings)
	// The expectation is of the run as a whole, and its failed steps must not show as red.
	if run.ExpectFail {
		suite.add(junitCase{Name: "Fails as expected", Time: suite.Time}, run.Outcome(), run.Expectation(), "\n"+run.Summary+whole)
		return suite
	}
	for _, step := range run.Steps {
		findings := slices.DeleteFunc(slices.Clone(run.Findings), func(f diagnose.Finding) bool {
			return len(f.Steps) > 0 && !slices.Contains(f.Steps, step.Number)
		})
		suite.add(junitCase{Name: oneLine(stepName(step)), Time: junitTime(step.DisruptionMs)},
			step.Verdict, step.Summary, junitDetails(reasons(step.Summary, run.Reasons), findings))
	}
	// A run can go wrong outside its steps, and must not look green then.
	if !slices.ContainsFunc(run.Steps, func(s diagnose.Step) bool { return s.Verdict == run.Verdict }) {
		suite.add(junitCase{Name: "Run"}, run.Verdict, run.Summary, whole)
	}
	return suite
}

func (s *junitSuite) add(c junitCase, verdict diagnose.Verdict, summary, details string) {
	c.Class = "lastcall." + s.Name
	text := Plain(summary + details)
	problem := &junitProblem{Message: oneLine(summary), Type: string(verdict), Text: text}
	switch verdict {
	case diagnose.Pass:
		c.Out = text
	case diagnose.Fail:
		c.Failure = problem
		s.Failures++
	default:
		c.Error = problem
		s.Errors++
	}
	s.Tests++
	s.Cases = append(s.Cases, c)
}

func junitDetails(reasons []string, findings []diagnose.Finding) string {
	var b strings.Builder
	for _, reason := range reasons {
		b.WriteString("\n" + reason)
	}
	for _, f := range findings {
		fmt.Fprintf(&b, "\n\n%s (%s) %s\n%s", f.Cause, f.Severity, extent(f), f.Evidence)
		if f.Fix != "" {
			b.WriteString("\nFix: " + f.Fix)
		}
	}
	return b.String()
}

func junitTime(ms *float64) string {
	return optionalCell(ms, func(ms float64) string { return fmt.Sprintf("%.3f", ms/1000) })
}
