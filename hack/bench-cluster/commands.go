package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const smallRuns, largeRuns = 21, 3

// commands times those that need no cluster.
func (b *bench) commands(ctx context.Context) (rows []row, err error) {
	scenario, err := b.write("healthy")
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(scenario)
	if err := writeInputs(dir); err != nil {
		return nil, err
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, c := range []struct {
		what, says string
		runs       int
		goal       string
		args       []string
	}{
		{"`--help`", "Usage:", smallRuns, "100 ms", []string{"--help"}},
		{"`lint`", "", smallRuns, "100 ms", []string{"lint", "-f", in("app.yaml")}},
		{"a scenario error", "stesp", smallRuns, "100 ms", []string{"run", in("misspelt.yaml")}},
		{"`report`", "PASS", smallRuns, "", []string{"report", "--out", in("report"), "diagnose/testdata/healthy.lastcall"}},
		{"`lint`, 100 workloads", "", largeRuns, "", []string{"lint", "-f", in("100/templates")}},
		{"`lint`, 2,000 workloads", "", largeRuns, "", []string{"lint", "-f", in("2000/templates")}},
		{"`lint -k`, 100 workloads", "", largeRuns, "", []string{"lint", "-k", in("100")}},
		{"`lint --chart`, 100 workloads", "", largeRuns, "", []string{"lint", "--chart", in("100")}},
		{"`lint --chart`, 2,000 workloads", "", largeRuns, "", []string{"lint", "--chart", in("2000")}},
		{"an error in the last of 500 scenarios, with 100 workloads", "absent", largeRuns, "", []string{"run", in("suite")}},
	} {
		times := make([]time.Duration, c.runs)
		for i := range times {
			began := time.Now()
			output, err := exec.CommandContext(ctx, b.cluster.Program, c.args...).CombinedOutput()
			if times[i] = time.Since(began); !strings.Contains(string(output), c.says) || c.says == "" && err != nil {
				return nil, fmt.Errorf("%s printed %.500q: %w", c.what, output, err)
			}
		}
		rows = append(rows, row{c.what, fmt.Sprint(median(times).Milliseconds(), " ms"), "", fmt.Sprint("median of ", c.runs), c.goal})
	}
	return rows, nil
}

var appName = regexp.MustCompile(`: app\b`)

// writeInputs makes large inputs from the app.yaml in a folder. Each set of workloads is both a chart and a kustomization.
func writeInputs(dir string) error {
	app, err := os.ReadFile(filepath.Join(dir, "app.yaml"))
	if err != nil {
		return err
	}
	files := map[string]string{"misspelt.yaml": "manifests: [app.yaml]\nstesp: [restart]\n"}
	for _, workloads := range []int{100, 2000} {
		var all strings.Builder
		for i := range workloads {
			all.WriteString(appName.ReplaceAllString(string(app), fmt.Sprint(": app-", i)) + "---\n")
		}
		files[fmt.Sprint(workloads, "/templates/all.yaml")] = all.String()
		files[fmt.Sprint(workloads, "/Chart.yaml")] = "{apiVersion: v2, name: many, version: 1.0.0}"
		files[fmt.Sprint(workloads, "/kustomization.yaml")] = "resources: [templates/all.yaml]"
	}
	const scenario = "manifests: [../100/templates]\nworkload: %s\n"
	for i := range 499 {
		files[fmt.Sprintf("suite/%03d.yaml", i)] = fmt.Sprintf(scenario, fmt.Sprint("app-", i%100))
	}
	files["suite/last.yaml"] = fmt.Sprintf(scenario, "absent")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
