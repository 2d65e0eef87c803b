package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"lastcall/diagnose"
)

func writeMarkdown(w io.Writer, run Run) error {
	b, result := &strings.Builder{}, run.Result
	fmt.Fprintf(b, "## %s: %s\n", literal(verdictWord(result.Verdict)), literal(headline(result)))
	if run.ExpectFail {
		fmt.Fprintf(b, "\n%s\n", literal(run.Expectation()))
	}
	bullets(b, reasons(result.Summary, result.Reasons))
	if len(result.Steps) > 1 {
		var rows [][]string
		for _, step := range result.Steps {
			rows = append(rows, []string{stepName(step), verdictWord(step.Verdict), step.Summary})
		}
		markdownTable(b, []string{"Step", "Verdict", "Summary"}, rows)
	}
	for _, f := range result.Findings {
		title := f.Cause
		if f.Severity == diagnose.Warning {
			title += " (warning)"
		}
		fmt.Fprintf(b, "\n### %s\n\n%s\n", literal(strings.TrimSuffix(title+": "+extent(f), ": ")), literal(f.Evidence))
		if f.Fix != "" {
			fmt.Fprintf(b, "\n**Fix:** %s\n", literal(f.Fix))
		}
	}
	if changed := run.comparison(); changed != nil {
		section(b, "What changed", *changed)
	}
	section(b, "Old pods", oldPods(result, briefRows))
	section(b, "Shutdown budget", shutdownBudget(result, briefRows))
	if len(result.NotTested) > 0 {
		b.WriteString("\n### Not tested\n")
		bullets(b, result.NotTested)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func section(b *strings.Builder, title string, t table) {
	if len(t.Rows) == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s\n", title)
	markdownTable(b, t.Header, t.Rows)
	if t.More > 0 {
		fmt.Fprintf(b, "\nand %s more\n", number(t.More))
	}
	fmt.Fprintf(b, "\n%s\n", literal(t.Note))
}

func bullets(b *strings.Builder, items []string) {
	if len(items) > 0 {
		b.WriteString("\n")
	}
	for _, item := range items {
		fmt.Fprintf(b, "- %s\n", literal(item))
	}
}

func markdownTable(b *strings.Builder, header []string, rows [][]string) {
	fmt.Fprintf(b, "\n| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat(" --- |", len(header)))
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprintf(b, "| %s ", literal(cell))
		}
		b.WriteString("|\n")
	}
}

var (
	// Forges find addresses, mentions and issue numbers after undoing escapes. Only a code span stops them.
	linkable = "[^ `|\\\\<>]*(?:@|://|www\\.|[#!]\\d|gh-\\d)[^ `|\\\\<>]*"
	markup   = regexp.MustCompile("(?i)(" + linkable + ")|[\\\\`*_~\\[\\]<>&|#$]")
	// A line that starts so would be a list item or a rule.
	blockStart = regexp.MustCompile(`^(\d*)([.)+-](?: |$)|--)`)
	// These are entities because a backslash is not enough in every renderer.
	entities = map[string]string{"<": "&lt;", ">": "&gt;", "&": "&amp;", "`": "&#96;"}
)

// literal makes text one line of Markdown that renders as that text and does nothing else.
func literal(text string) string {
	text = markup.ReplaceAllStringFunc(oneLine(text), func(match string) string {
		if entity, ok := entities[match]; ok {
			return entity
		}
		if len(match) > 1 || match == "@" {
			return "`" + match + "`"
		}
		return `\` + match
	})
	return blockStart.ReplaceAllString(text, `${1}\${2}`)
}
