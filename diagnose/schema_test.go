package diagnose

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

var update = flag.Bool("update", false, "write the JSON Schema again")

const schemaFile = "../docs/result.schema.json"

func TestThePublishedSchemaIsCurrentAndFitsRealResults(t *testing.T) {
	schema, err := jsonschema.For[Result](nil)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "lastcall's result.json"
	allowNewFields(schema)
	text, err := json.MarshalIndent(schema, "", "  ")
	check(err)
	if *update {
		check(os.WriteFile(schemaFile, append(text, '\n'), 0o644))
	}
	if published, _ := os.ReadFile(schemaFile); string(published) != string(text)+"\n" {
		t.Errorf("%s is out of date: run go test ./diagnose -run Schema -update", schemaFile)
	}
	resolved, err := schema.Resolve(nil)
	check(err)
	for _, name := range []string{"healthy", "grace-too-short", "liveness-loop"} {
		var result any
		text, err := json.Marshal(Judge(load(t, name)))
		check(err)
		check(json.Unmarshal(text, &result))
		check(resolved.Validate(result))
	}
}

// A later release may add fields and keep the schema's version.
func allowNewFields(schema *jsonschema.Schema) {
	if schema.Items != nil {
		allowNewFields(schema.Items)
	}
	for _, property := range schema.Properties {
		schema.AdditionalProperties = nil
		allowNewFields(property)
	}
}
