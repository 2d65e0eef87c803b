package report

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"lastcall/diagnose"
)

var hostileTexts = map[string]string{
	"HTML":           `"></title></pre><script>alert(1)</script><img src=x onerror=alert(1)>`,
	"formula":        `=SUM(1,2)`,
	"padded formula": " \n@SUM(1)",
	"tabbed formula": "\t-1+1",
	"later formula":  "a;=1+1\n＝2; -3",
	"script":         `</script><!--<script>\"+alert(1)+"${alert(1)}' $(id)`,
	"XML":            "]]></failure>&bad;\x00\x08\uffff\xff",
	"Markdown":       "a | b\n# title\n[link](x) ![image](x) `code` **bold**",
	"ANSI":           "\x1b[2J\x1b]0;title\x07\u009b31m\r\u202e",
	"CI":             "::error::x\n  ::add-mask::x ##[error]x ##vso[task.complete]x ##teamcity[x]",
	"CI after wraps": strings.Repeat("::error::x ", 30),
}

var (
	acting      = regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x9f\x{202e}]`)
	ciCommand   = regexp.MustCompile(`(?m)^\s*::|##\w*\[`)
	formula     = regexp.MustCompile(`(^|[;\n])\s*[=+@＝-]`)
	metricLine  = regexp.MustCompile(`^(# (HELP|TYPE) .*|\w+\{(\w+="([^"\\]|\\[\\"n])*",?)+\} [\d.]+)\n$`)
	liveMarkup  = regexp.MustCompile(`<|(?m)^# |(^|[^\\])(\[|\*\*bold|` + "`code)")
	columnBreak = regexp.MustCompile(`(^|[^\\])\|`)
)

// everyOutput renders a two-step result with text in every place that takes any.
func everyOutput(t *testing.T, text string) map[string]string {
	run := hostileRun(text)
	outputs := filesOf(t, run.Write)
	for name, content := range filesOf(t, Suite{run, run}.Write) {
		outputs["suite/"+name] = content
	}

	var terminal, progress strings.Builder
	run.Terminal(&terminal, text, false)
	Suite{run}.Terminal(&terminal, text, false)
	p := NewProgress(&progress, false)
	p.Say(text)
	p.Status(text)
	outputs["terminal"], outputs["progress"] = terminal.String(), progress.String()
	return outputs
}

func hostileRun(text string) Run {
	result := diagnose.Judge(lossyRun(text))
	texts := []string{text}
	result.Summary, result.Reasons, result.NotTested, result.Command = text, []string{text + "."}, texts, texts
	result.Findings = []diagnose.Finding{{Cause: text, Severity: diagnose.Failing, Evidence: text, Fix: text, Pods: texts, Logs: texts, Events: texts}}
	result.Steps = append(result.Steps, diagnose.Step{Number: 2, Verdict: diagnose.Pass, Label: text, Summary: text, Causes: texts, StartMs: 5100})
	for i := range result.Attempts {
		result.Attempts[i].Cause = text
	}
	return Run{Result: result, Baseline: result, Folder: text}
}

func TestHostileTextStaysText(t *testing.T) {
	benign := everyOutput(t, "orders")
	for name, text := range hostileTexts {
		t.Run(name, func(t *testing.T) {
			outputs := everyOutput(t, text)
			forbid := func(pattern *regexp.Regexp, names ...string) {
				for _, name := range names {
					if found := pattern.FindString(outputs[name]); found != "" {
						t.Errorf("%s holds %q", name, found)
					}
				}
			}
			forbid(acting, "terminal", "progress", "summary.md", "junit.xml", "report.html", "requests.csv", "events.csv", "pods.csv",
				"metrics.prom", "suite/index.html", "suite/summary.md")
			forbid(ciCommand, "terminal", "progress", "summary.md", "junit.xml", "suite/summary.md")
			forbid(liveMarkup, "summary.md", "suite/summary.md")

			if got, want := field(t, outputs["result.json"], "findings.evidence"), strings.ToValidUTF8(text, "\ufffd"); got != want {
				t.Errorf("result.json has %q, want %q", got, want)
			}
			for _, page := range []string{"report.html", "suite/index.html"} {
				if !slices.Equal(elements(outputs[page]), elements(benign[page])) {
					t.Errorf("the text changed the elements of %s", page)
				}
			}
			for line := range strings.Lines(outputs["metrics.prom"]) {
				if !metricLine.MatchString(line) {
					t.Errorf("metrics.prom has the line %q", line)
				}
			}
			if !slices.Equal(tableWidths(outputs["summary.md"]), tableWidths(benign["summary.md"])) {
				t.Errorf("the text changed summary.md's lines or columns:\n%s", outputs["summary.md"])
			}
			var junit junitFile
			if err := xml.Unmarshal([]byte(outputs["junit.xml"]), &junit); err != nil || len(junit.Suites[0].Cases) != 2 {
				t.Errorf("junit.xml has %d cases, want 2: %v", len(junit.Suites[0].Cases), err)
			}
			for _, file := range []string{"requests.csv", "events.csv", "pods.csv"} {
				for _, row := range parseCSV(t, outputs[file]) {
					for column, cell := range row {
						if formula.MatchString(cell) {
							t.Fatalf("%s has the formula %q in %s", file, cell, column)
						}
					}
				}
			}
		})
	}
}

// elements lists a page's tags and the names of their attributes.
func elements(page string) (names []string) {
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		if token := tokens.Token(); token.Type != html.TextToken {
			names = append(names, token.Data)
			for _, attribute := range token.Attr {
				names = append(names, attribute.Key)
			}
		}
	}
	return names
}

func tableWidths(markdown string) (widths []int) {
	for line := range strings.Lines(markdown) {
		widths = append(widths, len(columnBreak.FindAllString(line, -1)))
	}
	return widths
}

func TestMarkdownMentionsAndLinksNothing(t *testing.T) {
	for text, want := range map[string]string{
		"ask @team":               "ask `@team`",
		"see #12":                 "see `#12`",
		"at https://example.test": "at `https://example.test`",
		"1. first":                `1\. first`,
		"grace of 5 s (default).": "grace of 5 s (default).",
	} {
		if got := literal(text); got != want {
			t.Errorf("literal(%q) = %q, want %q", text, got, want)
		}
	}
}
