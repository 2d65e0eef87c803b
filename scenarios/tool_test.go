package scenarios

import (
	"slices"
	"strings"
	"testing"

	"lastcall/timeline"
)

const everyToolKey = `
tool:
  name: shoppers
  format: k6
  image: grafana/k6:1.0
  command: [k6]
  args: run --out json=$(LASTCALL_RESULTS) -e 'AT=${LASTCALL_URL}/a b' load/main.js
  env: {BASE: "${LASTCALL_URL}/api", LOGIN: "${TOKEN}", API_KEY: written-down, VUS: 5}
  files: [load, ../shared/data.csv]
  expect: {status: [200, 404]}
  budget: {lost: 2}
`

func TestLoadReadsATool(t *testing.T) {
	t.Setenv("TOKEN", "from-outside")
	const script = `headers = {Authorization: "Bearer in-a-f1le"}`
	inFolder(t, map[string]string{
		"d/s.yaml": everyToolKey, "d/load/main.js": script, "d/load/lib/a.js": "a", "d/load/.env": "x", "d/load/.git/HEAD": "x", "shared/data.csv": "1",
	})
	s := must(Load([]string{"d/s.yaml"}))[0]
	equal(t, &Tool{
		Name: "shoppers", Format: K6, Image: "grafana/k6:1.0", Command: []string{"k6"},
		Args:   []string{"run", "--out", "json=$(LASTCALL_RESULTS)", "-e", "AT=$(LASTCALL_URL)/a b", "load/main.js"},
		Env:    map[string]string{"BASE": "$(LASTCALL_URL)/api", "LOGIN": "from-outside", "API_KEY": "written-down", "VUS": "5"},
		Files:  map[string][]byte{"load/main.js": []byte(script), "load/lib/a.js": []byte("a"), "data.csv": []byte("1")},
		Status: []int{200, 404}, Budget: timeline.Budget{Lost: 2}, FromEnv: []string{"from-outside"},
	}, s.Tool)
	equal(t, []string{"from-outside", "in-a-f1le", "written-down"}, slices.Sorted(slices.Values(s.Secrets())))
}

func TestLoadRefusesATool(t *testing.T) {
	tool := func(keys string) string { return "tool: {format: k6, image: k6, " + keys + "}" }
	for _, c := range []struct{ text, want string }{
		{"tool: {image: k6}", "needs a format and an image"},
		{"tool: {format: vegetta, image: v}", `did you mean "vegeta"?`},
		{tool("name: short"), "another name"},
		{tool("") + "\nrequests: [{name: k6}]", "another name"},
		{tool("args: run a.js | tee"), "needs a shell"},
		{tool("env: {LASTCALL_URL: a}"), "sets LASTCALL_URL itself"},
		{tool("env: {a b: c}"), "expected NAME: value"},
		{tool("files: [gone.js]"), "does not exist"},
		{tool("files: [app.yaml, app.yaml]"), "list each file once"},
		{tool("files: [big]"), "1000 KiB together"},
		{tool("") + "\nregistry: {kind: consul, url: 'http://consul', service: a}", "give one of the two"},
	} {
		inFolder(t, map[string]string{"s.yaml": c.text, "app.yaml": manifest, "big": strings.Repeat("x", maxToolBytes+1)})
		_, err := Load([]string{"s.yaml"})
		wantError(t, err, c.want)
	}
}
