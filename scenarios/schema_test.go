package scenarios

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "write the JSON Schema again")

const schemaFile = "../docs/scenario.schema.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func validator() func(text string) error {
	var schema jsonschema.Schema
	must(0, json.Unmarshal(Schema(), &schema))
	resolved := must(schema.Resolve(nil))
	return func(text string) error {
		var document, plain any
		must(0, yaml.Unmarshal([]byte(text), &document))
		must(0, json.Unmarshal(must(json.Marshal(document)), &plain))
		return resolved.Validate(plain)
	}
}

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	if *update {
		must(0, os.WriteFile(schemaFile, Schema(), 0o644))
	}
	if published, _ := os.ReadFile(schemaFile); string(published) != string(Schema()) {
		t.Errorf("%s is out of date: run go test ./scenarios -run Schema -update", schemaFile)
	}
}

func TestTheSchemaTakesEveryExample(t *testing.T) {
	texts := map[string]string{
		// The schema has one spelling of each choice.
		"every key": strings.NewReplacer("tls: yes", "tls: true", "put", "PUT", "gRPC", "grpc").Replace(everyKey),
		"a tool":    everyToolKey,
	}
	for _, pattern := range []string{"examples/*.yaml", "examples/*/*.yaml", "../e2e/testdata/*/scenario.yaml"} {
		for _, path := range must(filepath.Glob(pattern)) {
			if text := must(os.ReadFile(path)); !apiVersionLine.Match(text) {
				texts[path] = string(text)
			}
		}
	}
	snippet := regexp.MustCompile("(?s)```yaml\n((?:manifests|requests|steps|work|registry|tool):.*?)```")
	for _, path := range must(filepath.Glob("../docs/*.md")) {
		for _, match := range snippet.FindAllSubmatch(must(os.ReadFile(path)), -1) {
			texts[path+": "+string(match[1])] = string(match[1])
		}
	}
	if len(texts) < 20 {
		t.Fatalf("found only %d examples", len(texts))
	}
	validate := validator()
	for name, text := range texts {
		for document := range strings.SplitSeq(text, "\n---\n") {
			if err := validate(document); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTheSchemaAndTheReaderRefuseTypicalMistakes(t *testing.T) {
	validate := validator()
	for _, text := range []string{
		"long: /slow", "long: 601", "replicas: 0", "skipDrainCheck: maybe",
		"manifest: app.yaml", "repeat: 0", "repeat: many", "tls: maybe", "port: 70000", "routingLag: soon", "url: gateway", "expect: fails",
		"timeouts: {deploys: 1m}", "requests: [/]", "requests: [{path: /}]", "set: [tag]", "registry: {kind: nacos}", "work: [{start: a}]",
		"steps: [restarts]", "steps: [scale]", "steps: [{scale: two}]", "steps: [{restart: 2}]", "steps: [{delete: 1, evict: 1}]",
		"steps: [{outage: {for: 1s}}]", "tool: {image: k6}", "tool: {format: wrk, image: wrk}", "tool: {format: k6, image: k6, env: [A=b]}",
		class("protocol: websockets"), class("path: orders"), class("method: FETCH"), class("rate: fast"), class("body: {a: 1}"),
		class("headers: [A]"), class("expect: 200"), class("expect: {status: 2000}"), class("budget: {lostPercent: 101}"),
		class("then: [{name: b}]"), class("capture: {id: {json: a, header: b}}"),
	} {
		if _, err := loadText(t, text); err == nil || validate(text) == nil {
			t.Errorf("%s: the reader says %v, and the schema %v", text, err, validate(text))
		}
	}
}

func TestTheDocsNameEveryKey(t *testing.T) {
	var docs string
	for _, page := range []string{"scenarios", "registries", "background-work", "own-load"} {
		docs += string(must(os.ReadFile("../docs/" + page + ".md")))
	}
	for _, k := range slices.Concat(scenarioKeys, runBudgetKeys, timeoutKeys, registryKeys, workKeys, toolKeys, classKeys, expectKeys, budgetKeys) {
		if !regexp.MustCompile("[`.]" + k.name + "[`.]").MatchString(docs) {
			t.Errorf("no page names the key %s", k.name)
		}
	}
}
