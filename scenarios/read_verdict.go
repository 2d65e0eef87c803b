package scenarios

import "go.yaml.in/yaml/v3"

var verdicts = []string{"pass", "fail"}

// expectedVerdict reads pass, fail or {fail: CAUSE}.
func (r *reader) expectedVerdict(v value) (fail bool, cause string) {
	if !v.given() || v.Kind != yaml.MappingNode {
		return parsed(r, v, func(text string) (string, error) { return choose("verdict", text, verdicts) }) == "fail", ""
	}
	if len(v.Content) == 0 {
		r.fail(v, "write pass, fail or {fail: CAUSE}")
	}
	return true, r.word(r.fields(v, verdictKeys)["fail"])
}
