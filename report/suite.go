package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"lastcall/diagnose"
)

// IndexFile is a suite's page.
const IndexFile = "index.html"

// verdicts has first those that say most against a release.
var verdicts = []diagnose.Verdict{diagnose.Fail, diagnose.Error, diagnose.Inconclusive, diagnose.Pass}

// Suite is the runs of several scenarios.
type Suite []Run

var (
	indexOutput  = output[Suite]{IndexFile, indexSignature, writeIndex}
	suiteOutputs = []output[Suite]{
		indexOutput,
		{"junit.xml", junitSignature, writeJUnit},
		{SummaryFile, summarySignature, writeSuiteMarkdown},
		{"metrics.prom", metricsSignature, writeMetrics},
	}
)

// Write puts in dir the files that sum up the suite.
func (s Suite) Write(dir string) error {
	return saveAll(dir, suiteOutputs, s, s.Outcome())
}

// Outcome is the gravest of the runs'.
func (s Suite) Outcome() diagnose.Verdict {
	return s.GravestFirst()[0].Outcome()
}

// GravestFirst keeps the order of runs with the same outcome.
func (s Suite) GravestFirst() Suite {
	return slices.SortedStableFunc(slices.Values(s), func(a, b Run) int {
		return slices.Index(verdicts, a.Outcome()) - slices.Index(verdicts, b.Outcome())
	})
}

// Headline is such as "3 scenarios: 1 fail, 2 pass".
func (s Suite) Headline() string {
	counts := map[diagnose.Verdict]int{}
	for _, run := range s {
		counts[run.Outcome()]++
	}
	var parts []string
	for _, verdict := range verdicts {
		if counts[verdict] > 0 {
			parts = append(parts, number(counts[verdict])+" "+string(verdict))
		}
	}
	return counted(len(s), "scenario") + ": " + strings.Join(parts, ", ")
}

// Link leads from the suite's page to the run's.
func (r Run) Link() string {
	return "./" + url.PathEscape(r.Folder) + "/" + PageFile
}

// Brief is the run's line in a suite's table.
func (r Run) Brief() string {
	if cause := firstCause(r.Result); cause != "" && !r.ExpectFail {
		return cause + ": " + r.Summary
	}
	return cmp.Or(r.Expectation(), r.Summary)
}

// Terminal prints a line for each run. An empty indexPath is left out.
func (s Suite) Terminal(w io.Writer, indexPath string, colour bool) {
	out := &screen{colour: colour}
	fmt.Fprintf(out, "%s  %s\n", out.verdict(s.Outcome()), s.Headline())
	for _, run := range s.GravestFirst() {
		fmt.Fprintf(out, "  %s  %s\n", out.verdict(run.Outcome()), oneLine(subject(run.Result)+": "+run.Brief()))
	}
	if indexPath != "" {
		fmt.Fprintln(out, oneLine("Report: "+indexPath))
	}
	_, _ = io.WriteString(w, out.String())
}

func writeIndex(w io.Writer, s Suite) error {
	return pages().ExecuteTemplate(w, IndexFile, s)
}

// writeSuiteMarkdown has a table of all the runs, and the whole summary of those that need a look.
func writeSuiteMarkdown(w io.Writer, s Suite) error {
	b := &strings.Builder{}
	fmt.Fprintf(b, "## %s: %s\n", literal(verdictWord(s.Outcome())), s.Headline())
	var rows [][]string
	for _, run := range s.GravestFirst() {
		rows = append(rows, []string{subject(run.Result), verdictWord(run.Outcome()), run.Brief()})
	}
	markdownTable(b, []string{"Scenario", "Outcome", "Summary"}, rows)
	for _, run := range s.GravestFirst() {
		if run.Outcome() != diagnose.Pass && run.Folder != "" {
			b.WriteString("\n")
			_ = writeMarkdown(b, run) // memory takes every write
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
