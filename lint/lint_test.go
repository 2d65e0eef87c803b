package lint

import (
	"fmt"
	"strings"
	"testing"

	"lastcall/manifest"
)

// healthy has no finding. The tests name its lines.
const healthy = `apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  replicas: 2
  selector: {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec:
      terminationGracePeriodSeconds: 20
      containers:
        - name: app
          ports: [{name: http, containerPort: 8080}]
          readinessProbe: {httpGet: {path: /ready, port: 8080}}
          lifecycle: {preStop: {sleep: {seconds: 5}}}
          image: a:v1
---
` + service + `---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: pdb}, spec: {selector: {matchLabels: {app: a} }}}
`

const (
	service   = "{apiVersion: v1, kind: Service, metadata: {name: svc}, spec: {selector: {app: a}, ports: [{port: 80, targetPort: http}]}}\n"
	hook      = "lifecycle: {preStop: {sleep: {seconds: 5}}}"
	readiness = "readinessProbe: {httpGet: {path: /ready, port: 8080}}"
	image     = "image: a:v1"
)

func edit(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(healthy) }

// with gives the container more fields, from line 16.
func with(lines ...string) string { return edit(image, strings.Join(lines, "\n          ")) }

func check(t testing.TB, text string) []Finding {
	t.Helper()
	set, err := manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text)}.Survey()
	if err != nil {
		t.Fatal(err)
	}
	return Check(set)
}

// table maps a name to manifests and their findings, as "LINE RULE", with "!" after a certain one.
type table map[string]struct{ text, want string }

func (cases table) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, f := range check(t, c.text) {
				got = append(got, strings.TrimPrefix(f.Where, "stdin:")+" "+f.Rule+map[bool]string{true: "!"}[f.Certain])
			}
			if got := strings.Join(got, ", "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFixedDemoHasNothingCertain(t *testing.T) {
	set, err := manifest.Input{Paths: []string{"../fixtures/demo/fixed.yaml"}}.Read()
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range Check(set) {
		if f.Certain || f.Rule != "no-disruption-budget" {
			t.Error(f)
		}
	}
}

func TestSecretsAreMasked(t *testing.T) {
	text := with("hunter2hunter2: x") + "---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {p: hunter2hunter2}}"
	if got := fmt.Sprint(check(t, text)); strings.Contains(got, "hunter2") || !strings.Contains(got, "[redacted]") {
		t.Error(got)
	}
}

func TestScope(t *testing.T) {
	bare := []string{hook, "", readiness, ""}
	const both = "12 no-prestop, 12 no-readiness-probe"
	inProd := edit("{name: a}", "{name: a, namespace: prod}", "{name: svc}", "{name: svc, namespace: prod}")
	table{
		"healthy":           {healthy, ""},
		"behind a Service":  {edit(bare...), both},
		"no Service at all": {edit(append(bare, service, "")...), both},
		"worker":            {edit(append(bare, "selector: {app: a}", "selector: {app: b}")...), ""},
		"other namespace":   {edit(append(bare, "{name: a}", "{name: a, namespace: x}", "{name: svc}", "{name: svc, namespace: z}")...), ""},
		"two namespaces":    {inProd + "---\n" + strings.NewReplacer("prod", "test", "pdb", "other").Replace(inProd), ""},
		"sidecar":           {edit("- name: app", "- {name: log}\n        - name: app"), ""},
		"serving sidecar": {edit("      containers:", "      initContainers:\n        - {name: setup}\n        - {name: proxy, restartPolicy: Always, ports: [{containerPort: 90}]}\n      containers:",
			"targetPort: http", "targetPort: 90"), "13 no-prestop, 13 no-readiness-probe"},
		"in a list": {"apiVersion: v1\nkind: List\nitems:\n- apiVersion: apps/v1\n  kind: Deployment\n  metadata: {name: a}\n  spec:\n    replicas: 1\n", "8 one-replica"},
	}.run(t)
}

func BenchmarkCheck(b *testing.B) {
	for _, workloads := range []int{100, 2000} {
		var text strings.Builder
		for i := range workloads {
			text.WriteString(edit("metadata: {name: ", fmt.Sprintf("metadata: {name: n%d-", i), "app: a", fmt.Sprint("app: a", i), hook, "") + "---\n")
		}
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			for b.Loop() {
				check(b, text.String())
			}
		})
	}
}
