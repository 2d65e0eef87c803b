package report

import (
	"encoding/json"
	"io"

	"lastcall/diagnose"
)

func writeJSON(w io.Writer, result *diagnose.Result) error {
	r := *result
	r.Reasons, r.NotTested, r.Changes = list(r.Reasons), list(r.NotTested), list(r.Changes)
	r.Findings, r.Classes, r.Steps, r.Pods = list(r.Findings), list(r.Classes), list(r.Steps), list(r.Pods)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Pods, f.Steps, f.Logs, f.Events = list(f.Pods), list(f.Steps), list(f.Logs), list(f.Events)
	}
	for i := range r.Steps {
		r.Steps[i].Causes = list(r.Steps[i].Causes)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// list is a copy that is never nil, because null in result.json means "not measured".
func list[T any](items []T) []T {
	return append([]T{}, items...)
}
