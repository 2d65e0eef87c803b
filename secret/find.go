package secret

import (
	"regexp"
	"strings"
)

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

const quoted = `"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`

// Each of these captures a credential.
var shapes = []*regexp.Regexp{
	regexp.MustCompile(`://[^\s:/@"]*:([^\s/"]+)@`),
	// A digit, a sign or great length tells a token from the next word of a sentence.
	regexp.MustCompile(`(?i)\bbearer +([a-z]*(?:[0-9_~+/=]|[.-]\w)[\w.~+/=-]*|[a-z]{16}[\w.~+/=-]*)`),
	regexp.MustCompile(`(?i)\bauthorization: *(?:basic|bearer|token) +([\w.~+/=-]+)`),
}

// Each key pattern captures a name and ends where the value starts. A bare "key: value" counts only
// as a whole line, because errors are worded that way: "failed to fetch token: timed out".
var pairs = []struct{ key, value *regexp.Regexp }{
	{regexp.MustCompile(`([\w.-]+)=`), regexp.MustCompile(`^(?:` + quoted + `|\\"[^"\n]*\\"|[^\s&;"']+)`)},
	{regexp.MustCompile(`["']([\w.-]+)["'] *: *`), regexp.MustCompile(`^(?:` + quoted + `)`)},
	{regexp.MustCompile(`(?:^|\s)--([\w.-]+) +`), regexp.MustCompile(`^(?:` + quoted + `|[^\s"'-][^\s"']*)`)},
	{regexp.MustCompile(`(?m)^[ \t]*([\w.-]+)(?:: +| += +)`), regexp.MustCompile(`(?m)\A(?:` + quoted + `|\S+\r?$)`)},
}

// Find returns the credentials that a text gives away by its form: passwords in URLs, bearer tokens,
// and the values of keys and flags whose name Looks secret.
func Find(text string) []string {
	var values []string
	for _, s := range recognise(text) {
		values = append(values, text[s.start:s.end])
	}
	return values
}

func recognise(text string) (spans []span) {
	offset := 0
	for line := range strings.Lines(text) {
		for _, s := range recogniseInLine(line) {
			spans = append(spans, span{offset + s.start, offset + s.end})
		}
		offset += len(line)
	}
	return spans
}

func recogniseInLine(text string) (spans []span) {
	if !hasStem(text) {
		return nil
	}
	for _, shape := range shapes {
		for _, m := range shape.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, span{m[2], m[3]})
		}
	}
	for _, pair := range pairs {
		for _, m := range pair.key.FindAllStringSubmatchIndex(text, -1) {
			if !Looks(text[m[2]:m[3]]) {
				continue
			}
			value := pair.value.FindString(text[m[1]:])
			if bare := unquote(value); bare != "" && !placeholder.MatchString(bare) {
				start := m[1] + strings.Index(value, bare)
				spans = append(spans, span{start, start + len(bare)})
			}
		}
	}
	return spans
}

func unquote(value string) string {
	value = strings.TrimSuffix(value, "\r")
	for _, quote := range []string{`"`, `'`, `\"`} {
		if len(value) >= 2*len(quote) && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return value[len(quote) : len(value)-len(quote)]
		}
	}
	return value
}

// placeholder matches a switch, or a reference to a variable.
var placeholder = regexp.MustCompile(`^(true|false|null|\$\(\w+\)|\$\{\w+\}|\{\{.*\}\})$`)

// randomRun has no word breaks, as in a key.
var randomRun = regexp.MustCompile(`[A-Za-z0-9]{24,}`)

// LooksRandom reports whether text has the look of a generated key.
func LooksRandom(text string) bool {
	return randomRun.MatchString(text) && strings.ContainsAny(text, "0123456789")
}
