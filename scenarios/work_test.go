package scenarios

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/timeline"
)

const handsIn = "requests: [{name: job, capture: {id: {json: id}}}, {name: feed, protocol: sse}]\n"

func TestWorkInEachWay(t *testing.T) {
	s := mustLoad(t, handsIn+`work:
  - {name: a, started: 'job (\d+)', finished: '(ok|bad) (?P<id>\d+)', exactlyOnce: true}
  - {name: b, request: job, ask: {path: "/jobs/{{id}}", headers: {Authorization: Bearer hunter22}, expect: {status: 200}}}
  - {name: c, started: taken, finished: '(?:released|lost)', settle: 5s}
  - {command: ./check --all}
`)
	want := []timeline.Work{
		{Name: "a", Way: timeline.ByIDs, ExactlyOnce: true, Settle: defaultSettle}, {Name: "b", Way: timeline.ByAsking, Settle: defaultSettle},
		{Name: "c", Way: timeline.ByCount, Settle: 5 * time.Second}, {Name: "work", Way: timeline.ByCommand, Settle: defaultSettle},
	}
	if !slices.EqualFunc(s.Work, want, func(w Work, want timeline.Work) bool { return w.Work == want }) {
		t.Errorf("got %+v", s.Work)
	}
	if asks := s.Classes[0].Asks; len(asks) != 1 || asks[0].Work != 1 || asks[0].ID != "id" || asks[0].Request.Method != http.MethodGet {
		t.Errorf("got %+v", asks)
	}
	if !slices.Contains(s.Secrets(), "hunter22") {
		t.Errorf("the ask's token is not among %q", s.Secrets())
	}
}

func TestWorkRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"jobs":                                                  "expected a mapping",
		"{started: a}":                                          "give one way",
		"{started: a, finished: b, command: c}":                 "command: give one way",
		"{started: 'a(', finished: b}":                          "missing closing )",
		"{started: 'a?', finished: b}":                          "matches an empty line",
		"{started: a, finished: a}":                             "the same as started",
		"{started: (a), finished: b}":                           "or neither",
		"{command: a, exactlyOnce: true}":                       "with an id group",
		"{command: a, settle: 0s}":                              "more than zero",
		"[{command: a}, {command: b}]":                          `also named "work"`,
		"{request: jbo, ask: {}}":                               "no class under requests",
		"{request: feed, ask: {}}":                              "a stream has no answer",
		"{request: job, ask: {path: '/{{id}}'}}":                "needs the answer",
		"{request: job, ask: {path: /, expect: {status: 200}}}": "must name the work",
		"{request: job, ask: {path: '/{{unique}}', expect: {status: 200}}}": "placeholder",
		"[" + strings.Repeat("{command: a},", maxWork+1) + "]":              "limit of 16",
	} {
		if _, err := loadText(t, handsIn+"work: "+text); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "s.yaml:2: ") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
