package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"lastcall/diagnose"
)

//go:embed page
var pageFiles embed.FS

var pages = sync.OnceValue(func() *template.Template {
	style := joinFiles("page.css", "chart.css")
	script := `"use strict";` + joinFiles("data.js", "rows.js", "chart.js", "story.js", "main.js")
	// The page runs its own script and no other, and fetches nothing.
	digest := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":    func() template.CSS { return template.CSS(style) },
		"script":   func() template.JS { return template.JS(script) },
		"policy":   func() string { return policy },
		"line":     func(text string) string { return clip(visible(text), lineLimit) },
		"text":     visible,
		"shell":    shellescape.QuoteCommand,
		"verdict":  verdictWord,
		"headline": headline,
		"reasons":  reasons,
		"stepName": stepName,
		"extent":   extent,
		"number":   number,
		"duration": duration,
	}).ParseFS(pageFiles, "page/*.html"))
})

func joinFiles(names ...string) (text string) {
	for _, name := range names {
		content, err := pageFiles.ReadFile("page/" + name)
		if err != nil {
			panic(err)
		}
		text += "\n" + string(content)
	}
	return text
}

func writeHTML(w io.Writer, run Run) error {
	result := run.Result
	return pages().ExecuteTemplate(w, "page.html", struct {
		Run
		Chart           *chart
		Comparison      *table
		OldPods, Budget table
		AtRest, Failed  int
	}{
		run, newChart(result), run.comparison(), oldPods(result, len(result.Pods)), shutdownBudget(result, len(result.Pods)),
		sentAtRest(result), result.Requests.Lost + result.Requests.Retryable,
	})
}

// sentAtRest is why the run's total is more than the sum of its steps.
func sentAtRest(result *diagnose.Result) int {
	sent := result.Requests.Sent
	for _, step := range result.Steps {
		sent -= step.Requests.Sent
	}
	return sent
}
