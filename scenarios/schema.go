package scenarios

import (
	"encoding/json"
	"maps"
	"slices"
)

// form is a piece of JSON Schema. It gives a value's shape, and leaves the rules between values to the reader.
type form map[string]any

// key is one that a mapping may have. The reader takes its keys from the same lists as the schema.
type key struct {
	name  string
	form  form
	about string
}

type keys []key

func (ks keys) names() (names []string) {
	for _, k := range ks {
		names = append(names, k.name)
	}
	return names
}

func (ks keys) only(names ...string) keys {
	return slices.DeleteFunc(slices.Clone(ks), func(k key) bool { return !slices.Contains(names, k.name) })
}

// mapping allows null where no key is needed, which is what commenting them all out leaves.
func (ks keys) mapping(needed ...string) form {
	properties := form{}
	for _, k := range ks {
		properties[k.name] = k.form.with("description", k.about)
	}
	f := form{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
	if len(needed) > 0 {
		f["type"], f["required"] = "object", needed
	}
	return f
}

func (f form) with(keyword string, value any) form {
	f = maps.Clone(f)
	f[keyword] = value
	return f
}

var (
	aText     = form{"type": []string{"string", "number", "boolean"}}
	aPath     = form{"type": "string", "minLength": 1}
	aWord     = form{"type": []string{"string", "number"}, "pattern": wordText.String()}
	aBoolean  = form{"type": "boolean"}
	aNull     = form{"type": "null"}
	aDuration = form{"type": []string{"string", "number"}, "pattern": `^(PT)?\.?[0-9]`, "minimum": 0, "maximum": maxDuration.Seconds()}
	aSize     = form{"type": []string{"string", "integer"}, "pattern": `^\.?[0-9]`, "minimum": 1}
	aURL      = form{"type": "string", "pattern": "^https?://"}
	aCommand  = anyOf(aPath, form{"type": "array", "items": aText, "minItems": 1})
)

func anInteger(least, most int) form {
	return form{"type": "integer", "minimum": least, "maximum": most}
}

func aNumber(unit string, least, most float64) form {
	return form{"type": []string{"number", "string"}, "pattern": `^[0-9.]+ ?` + unit + `$`, "minimum": least, "maximum": most}
}

func aChoice[T ~string](choices ...T) form { return form{"enum": choices} }

func anyOf(forms ...form) form { return form{"anyOf": forms} }

func mapOf(value form) form {
	return form{"type": []string{"object", "null"}, "additionalProperties": value}
}

func listOf(item form) form { return listUpTo(item, 0) }

// listUpTo lets one item stand for a list of one, as the reader does.
func listUpTo(item form, limit int) form {
	list := form{"type": []string{"array", "null"}, "items": item}
	if limit > 0 {
		list["maxItems"] = limit
	}
	return anyOf(list, item)
}

// definitions are the large forms, which the schema holds once and refers to.
func definitions() form {
	return form{
		"class": classKeys.mapping("name"), "request": requestKeys.mapping(), "work": workKeys.mapping(), "step": stepSchema(),
	}
}

func defined(name string) form { return form{"$ref": "#/$defs/" + name} }

// Schema returns the JSON Schema of a scenario.
func Schema() []byte {
	schema := scenarioKeys.mapping()
	schema["$schema"], schema["title"] = "https://json-schema.org/draft/2020-12/schema", "A lastcall scenario"
	schema["$defs"] = definitions()
	text, _ := json.MarshalIndent(schema, "", "  ") // it holds only maps, lists and plain values
	return append(text, '\n')
}
