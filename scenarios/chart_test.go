package scenarios

import (
	"strings"
	"testing"
)

func TestChartValues(t *testing.T) {
	t.Setenv("PHRASE", "one,two")
	s := mustLoad(t, "{chart: ., set: {a.b: '{{x}}', c: '${PHRASE}'}, steps: [{upgrade: {set: ['d=1,e=2']}}]}")
	equal(t, nil, s.Complete(Flags{Chart: Chart{Set: []string{"c=flag"}}}))
	equal(t, []string{`a.b=\{\{x}}`, `c=one\,two`, "c=flag"}, s.Chart.Set)
	equal(t, []string{"d=1,e=2"}, s.Steps[0].Chart.Set)
	equal(t, []string{"one,two"}, s.Secrets())
}

func TestHelmRollsBackOnlyItsOwnRevisions(t *testing.T) {
	s := mustLoad(t, "{chart: ., steps: [{upgrade: {set: a=b}}, delete, rollback, restart, rollback, {upgrade: app.yaml}]}")
	equal(t, nil, s.Complete(Flags{}))
	var byHelm []bool
	for _, step := range s.Steps {
		byHelm = append(byHelm, step.ByHelm)
	}
	equal(t, []bool{true, false, true, false, false, false}, byHelm)
}

func TestExpectedVerdict(t *testing.T) {
	for text, want := range map[string][]any{"pass": {false, ""}, "fail": {true, ""}, "{fail: stream-cut}": {true, "stream-cut"}} {
		s := mustLoad(t, "expect: "+text)
		equal(t, want, []any{s.ExpectFail, s.ExpectCause})
	}
}

func TestInputsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"expect: error": "unknown verdict",
		"set: [a]":      "NAME=VALUE",
		"steps: [{upgrade: {set: a=b, manifests: app.yaml}}]":   "not both",
		"steps: [{upgrade: {values: []}}]":                      "needs something to change",
		"{manifests: app.yaml, steps: [{upgrade: {set: a=b}}]}": "there is none",
	} {
		all, err := loadText(t, text)
		if err == nil {
			err = all[0].Complete(Flags{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}
