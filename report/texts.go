package report

import (
	"encoding/json"
	"strings"

	"lastcall/timeline"
)

const (
	lineLimit = 400
	// The budgets are in bytes of the page.
	textBudget, logBudget = 400_000, 800_000

	leftOut = "(left out of this page: see the CSV files)"
)

// texts holds once each text that the chart's parts refer to. The first is empty.
type texts struct {
	list   []string
	places map[string]int
	size   int
}

// add gives a text's index or, once the budget is spent, that of a note.
func (t *texts) add(text string) int {
	if _, known := t.places[text]; !known && t.size > textBudget {
		text = leftOut
	}
	return t.keep(text)
}

// keep is add for words that are few, and cannot be done without.
func (t *texts) keep(text string) int {
	if t.places == nil {
		t.list, t.places = []string{""}, map[string]int{"": 0}
	}
	if _, known := t.places[text]; !known {
		shown := clip(visible(text), lineLimit)
		t.places[text], t.list, t.size = len(t.list), append(t.list, shown), t.size+pageSize(shown)
	}
	return t.places[text]
}

func (t texts) MarshalJSON() ([]byte, error) {
	return json.Marshal(list(t.list))
}

func pageSize(text string) int {
	encoded, _ := json.Marshal(text) // a string cannot fail
	return len(encoded)
}

// clip shortens a text to so many characters, and shows that it did.
func clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// logs is a container's last lines.
type logs struct {
	Container string `json:"container"`
	Text      string `json:"text"`
}

func (c *chart) addLogs(events []timeline.Event) {
	var found []*timeline.Event
	for i := range events {
		if e := &events[i]; e.Kind == timeline.Log && c.byPod[e.Pod] != nil {
			found = append(found, e)
		}
	}
	for _, e := range found {
		l := c.byPod[e.Pod]
		l.Logs = append(l.Logs, logs{oneLine(e.Container), lastLines(e.Text, logBudget/len(found))})
	}
}

func lastLines(text string, budget int) string {
	lines := strings.Split(visible(text), "\n")
	for i := len(lines) - 1; i >= 0; i-- {
		lines[i] = clip(lines[i], lineLimit)
		if budget -= pageSize(lines[i]); budget < 0 {
			lines[i] = leftOut
			return strings.Join(lines[i:], "\n")
		}
	}
	return strings.Join(lines, "\n")
}
