//go:build e2e

package e2e

import (
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lastcall/timeline"
)

// outputsOf has the terminal's text and each file, with the recording unpacked.
func outputsOf(dir, terminal string) map[string]string {
	outputs := map[string]string{"terminal": terminal}
	for _, file := range must(os.ReadDir(dir)) {
		outputs[file.Name()] = read(dir, file.Name())
	}
	recording := must(timeline.Read(strings.NewReader(outputs["recording.lastcall"])))
	var unpacked strings.Builder
	unpacked.Write(must(json.Marshal(recording)))
	for r := range recording.Requests.All() {
		fmt.Fprintln(&unpacked, r)
	}
	outputs["recording.lastcall"] = unpacked.String()
	return outputs
}

func TestTheirLoadTheirSecretsAndHostileText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	outcome := must(shared.Run(t.Context(), dir, "testdata/hostile/scenario.yaml"))
	outputs, lost := outputsOf(dir, outcome.Output), classOf(dir, "vegeta").Requests
	undrained := false
	for _, f := range outcome.Findings {
		undrained = undrained || f.Cause == "exit-without-drain" && f.Requests >= 10
	}
	if outcome.Verdict != "fail" || !undrained || lost.LostWithPod < 10 {
		t.Errorf("got %s, and for vegeta %+v:\n%s", outcome, lost, outcome.Output)
	}
	wantAll(t, outputs["result.json"], "inferred", "using [redacted]", "GET /first as", "PUT /second as [redacted]", "GET / as [redacted]")
	if !strings.Contains(outputs["requests.csv"], "on GET /slow/*") {
		t.Error("requests.csv does not name vegeta's lost request")
	}
	for name, text := range outputs {
		// The server logs the path of vegeta's request, which nothing marks as a secret.
		outputs[name] = strings.ReplaceAll(text, "GET /slow/hush-in-a-path-1 as", "")
	}
	wantOnlyText(t, outputs, "report.html", "events.csv")
}

// The error that ends this run is a pod's own words.
func TestAToolThatCrashesWithHostileText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	outcome := runVegeta(t, dir, "'-targets==1 </script><img src=x onerror=alert(1)> \\e[2J ]]> [link](x) $(KEY)'")
	if outcome.Verdict != "error" || !strings.Contains(outcome.Output, "before the first step it exited with code 1") {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
	wantOnlyText(t, outputsOf(dir, outcome.Output), "terminal", "report.html", "summary.md", "junit.xml")
}

// wantOnlyText checks that no output has a secret or live markup, and that the named ones do show the hostile text.
func wantOnlyText(t *testing.T, outputs map[string]string, showing ...string) {
	t.Helper()
	for name, text := range outputs {
		if leak := regexp.MustCompile(`hush-[\w-]+|\x1b.`).FindString(text); leak != "" {
			t.Errorf("%s holds %q", name, leak)
		}
		if slices.Contains(showing, name) && !strings.Contains(text, "onerror") {
			t.Errorf("%s does not show the hostile text", name)
		}
	}
	outsideFences := regexp.MustCompile("(?s)```.*?```").ReplaceAllString(outputs["summary.md"], "")
	if markup := regexp.MustCompile(`(^|[^\\])(<img src=x|\[link\]\()`).FindString(outsideFences); markup != "" || strings.Contains(outputs["report.html"], "<img src=x") {
		t.Errorf("summary.md (%q) or report.html holds the pod's markup", markup)
	}
	if err := xml.Unmarshal([]byte(outputs["junit.xml"]), new(any)); err != nil {
		t.Errorf("junit.xml: %v", err)
	}
	for _, name := range []string{"events.csv", "requests.csv", "pods.csv"} {
		cells := slices.Concat(must(csv.NewReader(strings.NewReader(strings.TrimPrefix(outputs[name], "\uFEFF"))).ReadAll())...)
		if slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("%s has a formula", name)
		}
	}
}
