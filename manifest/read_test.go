package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// deployment is 12 lines and a separator.
func deployment(name string) string {
	return strings.ReplaceAll(`apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers:
        - name: app
          image: NAME:v1
          ports: [{name: http, containerPort: 8080}]
---
`, "NAME", name)
}

// object is one line and a separator.
func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n---\n", apiVersion, kind, name, rest)
}

func service(name, spec string) string { return object("v1", "Service", name, "spec: {"+spec+"}") }

func edit(text string, oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(text) }

func read(text string) (Set, error) {
	return Input{Paths: []string{"-"}, Stdin: strings.NewReader(text)}.Read()
}

func mustRead(t *testing.T, text string) Set {
	t.Helper()
	set, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func places(set Set) string {
	var out []string
	for _, o := range set {
		out = append(out, o.Ref()+" "+filepath.ToSlash(o.Where()))
	}
	return strings.Join(out, ", ")
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestReadForms(t *testing.T) {
	two := deployment("a") + service("a", "")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(two)
	const both = "deployment/a stdin:1, service/a stdin:14"
	const account = `{"apiVersion": "v1", "kind": "ServiceAccount",` + "\n\t" + `"metadata": {"name": "a"}}` + "\n"
	for name, c := range map[string]struct{ text, want string }{
		"plain":           {two, both},
		"BOM and CRLF":    {"\ufeff" + edit(two, "\n", "\r\n"), both},
		"UTF-16":          {utf16, both},
		"empty documents": {"---\n# none\n--- # two\n\n" + deployment("a") + "null\n...\n", "deployment/a stdin:5"},
		"JSON stream":     {account + edit(account, `"a"`, `"b"`), "serviceaccount/a stdin:1, serviceaccount/b stdin:3"},
		"list": {"apiVersion: v1\nkind: ServiceList\nitems:\n- metadata:\n    name: a\n- metadata: {name: b}\n",
			"service/a stdin:4, service/b stdin:6"},
		"Knative's Service": {object("serving.knative.dev/v1", "Service", "a", "spec: {template: {}}"), "service/a stdin:1"},
		"template as data":  {object("v1", "ConfigMap", "a", `data: {t: "{{ .Labels.job }}"}`), "configmap/a stdin:1"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := places(mustRead(t, c.text)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestReadParsesValuesAsKubectl(t *testing.T) {
	set := mustRead(t, object("x.io/v1", "Thing", "a", "spec: {mode: 0644, a: yes, b: 2024-01-02, c: 1.5}"))
	if diff := cmp.Diff(fields{"mode": int64(420), "a": true, "b": "2024-01-02", "c": 1.5}, set[0].Object["spec"]); diff != "" {
		t.Error(diff)
	}
}

func TestReadErrors(t *testing.T) {
	a := deployment("a")
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"all at once": {edit(a, "image:", "imagee:") + edit(deployment("b"), "    spec:", "\tspec:") + "kind: Service\n", []string{
			`stdin:11: deployment/a: unknown field "spec.template.spec.containers[0].imagee"`,
			"stdin:21: invalid YAML", "stdin:27: the Service has no valid apiVersion"}},
		"wrong types": {edit(a, "a:v1", "1.5", "8080", `"8080"`), []string{
			"stdin:11: deployment/a: spec.template.spec.containers[0].image must be a string",
			"stdin:12: deployment/a: spec.template.spec.containers[0].ports[0].containerPort must be a whole number"}},
		"duplicate":     {a + a, []string{"stdin:14: deployment/a is already defined at stdin:1"}},
		"two homes":     {a + edit(a, "{name: a}", "{name: a, namespace: b}"), []string{"in another namespace"}},
		"no separator":  {edit(a, "---\n", "") + deployment("b"), []string{"stdin:14", "---"}},
		"pasted":        {edit(a, "kind: ", "kind:\u00a0") + "```\n", []string{"stdin:2: invalid YAML: remove", "stdin:14: invalid YAML: remove"}},
		"old version":   {edit(a, "apps/v1", "extensions/v1beta1"), []string{"must be apps/v1"}},
		"Helm":          {edit(a, "a:v1", "{{ .Values.image }}"), []string{"stdin:11", "--chart"}},
		"quoted Helm":   {edit(a, "a:v1", `"{{ .Values.image }}"`), []string{"--chart"}},
		"kustomization": {"resources: [app.yaml]", []string{"with -k"}},
		"other YAML":    {"- a\n- b\n", []string{"stdin:1: this is not a Kubernetes object"}},
		"no name":       {"apiVersion: v1\nkind: Secret\n", []string{"metadata.name"}},
		"empty":         {"# nothing\n", []string{"no Kubernetes objects"}},
		"Latin-1":       {"a: b\nc: caf\xe9\n", []string{"stdin:2: this is not UTF-8"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := read(c.text)
			wantError(t, err, c.want...)
		})
	}
}

func TestNothingIsParsedPastTheLimit(t *testing.T) {
	_, err := Input{Texts: []Text{{Name: "a", Content: "kind: ["}, {Name: "b", Content: strings.Repeat("#", MaxBytes)}}}.Read()
	if want := "b: " + errTooLarge.Error(); fmt.Sprint(err) != want {
		t.Errorf("got the error %v, want only %q", err, want)
	}
}

func TestReadErrorsQuoteNoValue(t *testing.T) {
	for _, value := range []string{"*hunter22", "!!int hunter22", "{{hunter22}}", `"hunter22`, "@hunter22", "a: hunter22", "{[hunter22]: a}"} {
		_, err := read("apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: " + value + "\n")
		if err == nil || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("%s: got the error %v", value, err)
		}
	}
}

func TestReadDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"k8s/b.yml": deployment("b"), "k8s/a/deep.YAML": deployment("a"),
		"k8s/.git/x.yaml": deployment("hidden"), "k8s/notes.txt": deployment("text"), "k8s/lastcall-out/patch.yaml": deployment("b"),
		"k8s/compose.yaml": "services: {}", "k8s/broken.json": "{", "k8s/kind.yaml": "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4",
		"chart/Chart.yaml": "", "overlay/kustomization.yaml": "",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Input{Paths: []string{"k8s", "k8s/b.yml"}}.Read()
	if want := "deployment/a k8s/a/deep.YAML:1, deployment/b k8s/b.yml:1"; err != nil || places(set) != want {
		t.Errorf("got %s, %v, want %s", places(set), err, want)
	}
	_, err = Input{Paths: []string{"chart", "overlay", "missing.yaml", "k8s/compose.yaml"}}.Read()
	wantError(t, err, "chart: this is a Helm chart", "overlay: this is a kustomization", "missing.yaml: ", "compose.yaml:1: this is not")
}

func TestSurveyRefusesAMisspeltKind(t *testing.T) {
	_, err := Input{Paths: []string{"-"}, Stdin: strings.NewReader(edit(deployment("a"), "Deployment", "deployment"))}.Survey()
	wantError(t, err, "stdin:2:", "kind must be spelt Deployment")
}
