package scenarios

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Chart is a Helm chart and its values. In an upgrade step, it is what changes.
type Chart struct {
	// Path is a folder or a .tgz file.
	Path string
	// Release is the release's name. Empty means the chart's.
	Release string
	Values  []string
	// Set holds assignments in the form of Helm's --set.
	Set []string
	// FromEnv holds the values that ${NAME} put into Set, so that output can leave them out.
	FromEnv []string
}

// Given says whether any part of the chart is set.
func (c Chart) Given() bool {
	return c.Path != "" || c.Release != "" || len(c.Values) > 0 || len(c.Set) > 0
}

func (r *reader) chart(f fields) Chart {
	c := Chart{Path: r.path(f["chart"]), Release: r.word(f["release"]), Values: each(r.list(f["values"]), r.path)}
	if set := f["set"]; set.given() && set.Kind == yaml.MappingNode {
		for _, e := range r.entries(set) {
			c.Set = append(c.Set, e.name.Value+"="+literal(r.expand(e.value, r.text(e.value), &c.FromEnv)))
		}
	} else {
		for _, item := range r.list(set) {
			if r.scalar(item) && r.check(item, checkAssignment(item.Value)) {
				c.Set = append(c.Set, r.expand(item, item.Value, &c.FromEnv))
			}
		}
	}
	return c
}

// markHelmSteps gives Helm each upgrade of the chart, and each rollback of a revision that Helm made.
func (s *Scenario) markHelmSteps() {
	byHelm := false
	for i := range s.Steps {
		step := &s.Steps[i]
		if stepForms[step.Kind].revises {
			byHelm = step.Chart.Given()
		}
		step.ByHelm = byHelm && (step.Kind == Upgrade || step.Kind == Rollback)
	}
}

// literal escapes what Helm's --set would take for a list or for the next assignment.
var literal = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`).Replace

// checkAssignment does not show the text, which may be a secret that lost its name.
func checkAssignment(text string) error {
	if strings.Index(text, "=") < 1 {
		return errors.New("write NAME=VALUE, as in image.tag=v2")
	}
	return nil
}
