package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"lastcall/diagnose"
)

const wrapColumns = 100

// The parameters of ANSI's "select graphic rendition".
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// Terminal prints the result as a person wants it at the end of a run. An empty reportPath is left out.
func Terminal(w io.Writer, result *diagnose.Result, reportPath string, colour bool) {
	s := &screen{colour: colour}
	fmt.Fprintf(s, "%s  %s\n", s.verdict(result.Verdict), oneLine(headline(result)))
	for _, reason := range reasons(result.Summary, result.Reasons) {
		s.wrap("  ", "    ", reason)
	}
	if len(result.Steps) > 1 {
		fmt.Fprintln(s)
		for _, step := range result.Steps {
			fmt.Fprintf(s, "  %s  %s\n", s.verdict(step.Verdict), oneLine(stepName(step)+": "+step.Summary))
		}
	}
	for _, finding := range result.Findings {
		s.finding(finding)
	}
	t := oldPods(result, briefRows)
	if len(t.Rows) > 0 {
		s.table(t)
	}
	if len(result.Steps) > 1 || len(result.Findings)+len(t.Rows) > 0 {
		fmt.Fprintln(s)
	}
	s.wrap("", "  ", tightestBudget(result))
	s.wrap("", "", survival(result))
	for _, gap := range result.NotTested {
		s.wrap("Not tested: ", "  ", gap)
	}
	if reportPath != "" {
		fmt.Fprintf(s, "Report: %s\n", Plain(strings.ReplaceAll(reportPath, "\n", " ")))
	}
	_, _ = io.WriteString(w, strings.TrimRight(s.String(), "\n")+"\n")
}

type screen struct {
	strings.Builder
	colour bool
}

func (s *screen) paint(style, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (s *screen) verdict(verdict diagnose.Verdict) string {
	style := red
	switch verdict {
	case diagnose.Pass:
		style = green
	case diagnose.Inconclusive:
		style = yellow
	}
	return s.paint(style, verdictWord(verdict))
}

func (s *screen) finding(finding diagnose.Finding) {
	title := s.paint(bold, oneLine(finding.Cause))
	if finding.Severity == diagnose.Warning {
		title += " " + s.paint(yellow, "(warning)")
	}
	fmt.Fprintf(s, "\n%s\n", strings.TrimSpace(title+"   "+extent(finding)))
	s.wrap("  ", "  ", finding.Evidence)
	s.wrap("  Fix: ", "       ", finding.Fix)
}

// wrap keeps the text's own lines and their indents, which may be YAML. It never splits a word.
func (s *screen) wrap(first, rest, text string) {
	for source := range strings.Lines(strings.TrimSpace(visible(text))) {
		indent := source[:len(source)-len(strings.TrimLeft(source, " "))]
		line, gap := first+indent, ""
		for word := range strings.FieldsSeq(source) {
			if gap != "" && runewidth.StringWidth(line+gap+word) > wrapColumns {
				// Plain comes last, since a break can bring a CI command to the start of a line.
				fmt.Fprintln(s, Plain(line))
				line, gap = rest+indent, ""
			}
			line, gap = line+gap+word, " "
		}
		fmt.Fprintln(s, Plain(strings.TrimRight(line, " ")))
		first = rest
	}
}

func (s *screen) table(t table) {
	var text strings.Builder
	writer := tablewriter.NewTable(&text,
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithHeaderAlignment(tw.AlignLeft),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	writer.Header(t.Header)
	// Rows of strings, written to memory, cannot fail.
	_ = writer.Bulk(t.Rows)
	_ = writer.Render()
	fmt.Fprintln(s)
	for line := range strings.Lines(text.String()) {
		fmt.Fprintf(s, "  %s\n", strings.TrimSpace(line))
	}
	if t.More > 0 {
		fmt.Fprintf(s, "  and %s more\n", number(t.More))
	}
	s.wrap("  ", "  ", t.Note)
}
