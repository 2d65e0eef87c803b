package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"lastcall/scenarios"
)

// template is text with placeholders. Values come from the service's answers, so each is escaped
// for the place that it fills.
type template struct {
	slots []slot
	tail  []byte
}

type slot struct {
	before string
	name   string
	escape func(string) string
}

func newTemplate(text string, escape func(string) string) template {
	var t template
	from := 0
	for _, at := range scenarios.Placeholder.FindAllStringSubmatchIndex(text, -1) {
		t.slots = append(t.slots, slot{text[from:at[0]], text[at[2]:at[3]], escape})
		from = at[1]
	}
	t.tail = []byte(text[from:])
	return t
}

func newBodyTemplate(body []byte, contentType string) template {
	if strings.Contains(contentType, "x-www-form-urlencoded") {
		return newTemplate(string(body), url.QueryEscape)
	}
	t := newTemplate(string(body), nil)
	if !startsLikeJSON(bytes.TrimSpace(body)) {
		return t
	}
	// Outside quotes a value goes in as it is, so that a captured number or object stays one.
	quoted := false
	for i, s := range t.slots {
		for j := 0; j < len(s.before); j++ {
			switch s.before[j] {
			case '\\':
				j++
			case '"':
				quoted = !quoted
			}
		}
		if quoted {
			t.slots[i].escape = escapeJSON
		}
	}
	return t
}

func startsLikeJSON(body []byte) bool {
	return len(body) > 0 && (body[0] == '[' || body[0] == '{' && !bytes.HasPrefix(body, []byte("{{")))
}

func (t template) fixed() bool {
	return len(t.slots) == 0
}

// render returns bytes that the caller must not change.
func (t template) render(values map[string]string) []byte {
	if t.fixed() {
		return t.tail
	}
	var text []byte
	for _, s := range t.slots {
		value := values[s.name]
		if s.escape != nil {
			value = s.escape(value)
		}
		text = append(append(text, s.before...), value...)
	}
	return append(text, t.tail...)
}

func escapeJSON(value string) string {
	quoted, _ := json.Marshal(value) // a string always marshals
	return string(quoted[1 : len(quoted)-1])
}

func escapeHeader(value string) string {
	return percentEncode(value, func(i int) bool { return value[i] >= ' ' && value[i] != 0x7f })
}

// escapePath leaves a URL's structure and its existing escapes alone.
func escapePath(path string) string {
	return percentEncode(path, func(i int) bool {
		if path[i] == '%' {
			_, err := url.PathUnescape(path[i:min(i+3, len(path))])
			return err == nil
		}
		return path[i] > ' ' && path[i] < 0x7f && strings.IndexByte("\"#<>\\^`{|}", path[i]) < 0
	})
}

func percentEncode(text string, allowed func(i int) bool) string {
	encoded := make([]byte, 0, len(text))
	for i := range len(text) {
		if allowed(i) {
			encoded = append(encoded, text[i])
		} else {
			encoded = fmt.Appendf(encoded, "%%%02X", text[i])
		}
	}
	return string(encoded)
}
