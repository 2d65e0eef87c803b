package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"lastcall/scenarios"
)

type capture struct {
	scenarios.Capture
	regex *regexp.Regexp
}

func newCapture(spec scenarios.Capture) (capture, error) {
	if spec.Regex == "" {
		return capture{Capture: spec}, nil
	}
	regex, err := regexp.Compile(spec.Regex)
	if err != nil {
		return capture{}, fmt.Errorf("capture %q: %w", spec.Name, err)
	}
	return capture{spec, regex}, nil
}

func (c capture) take(headers headerSource, body []byte) (string, bool) {
	switch {
	case c.Header != "":
		value := headers.Peek(c.Header)
		return string(value), len(value) > 0
	case c.regex != nil:
		groups := c.regex.FindSubmatch(body)
		if groups == nil {
			return "", false
		}
		return string(groups[min(1, len(groups)-1)]), true
	default:
		return jsonAt(body, c.JSON)
	}
}

// jsonAt follows a dotted path in the first JSON value of body. A string is given without its
// quotes, and anything else as JSON.
func jsonAt(body []byte, path string) (string, bool) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // a float64 would round a 64-bit id
	var value any
	if decoder.Decode(&value) != nil {
		return "", false
	}
	for key := range strings.SplitSeq(path, ".") {
		switch node := value.(type) {
		case map[string]any:
			value = node[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(node) {
				return "", false
			}
			value = node[i]
		default:
			return "", false
		}
	}
	if text, isString := value.(string); isString {
		return text, true
	}
	text, err := json.Marshal(value)
	return string(text), err == nil && value != nil
}
