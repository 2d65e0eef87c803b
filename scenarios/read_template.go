package scenarios

import (
	"os"
	"regexp"
	"strings"
)

// envReference matches ${NAME}, and its escape $${NAME}.
var envReference = regexp.MustCompile(`\$?\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

// template reads text that may hold ${ENV}, which is filled in now, and {{name}}, which is left to the sender.
func (r *chainReader) template(v value) string {
	text := r.text(v)
	r.checkPlaceholders(v, text)
	return r.expand(v, text, &r.class.FromEnv)
}

// expand fills in ${ENV}, and adds the values to fromEnv.
func (r *reader) expand(v value, text string, fromEnv *[]string) string {
	return envReference.ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		name := strings.Trim(reference, "${}")
		// CI systems give a secret that is missing as an empty variable.
		found := os.Getenv(name)
		if found == "" {
			r.fail(v, "the environment variable %s is not set, or is empty: set it, or write $${%[1]s} to send that text", name)
			return "0"
		}
		*fromEnv = append(*fromEnv, strings.TrimSpace(found))
		return found
	})
}

func (r *chainReader) checkPlaceholders(v value, text string) {
	for _, match := range Placeholder.FindAllStringSubmatch(text, -1) {
		if name := match[1]; !r.known[name] {
			r.fail(v, "%v (an earlier request of the class must capture it)", unknown("placeholder", name, sortedKeys(r.known)))
			return
		}
	}
}

// placeholders lists those that the request uses, the path's first.
func (q Request) placeholders() (names []string) {
	texts := []string{q.Path, string(q.Body), q.Expect.Contains}
	for _, name := range sortedKeys(q.Headers) {
		texts = append(texts, q.Headers[name])
	}
	for _, match := range Placeholder.FindAllStringSubmatch(strings.Join(texts, "\x00"), -1) {
		names = append(names, match[1])
	}
	return names
}

// checkUnchained is for a request that follows none, and so has no captured value to use.
func (q Request) checkUnchained(protocol Protocol) error {
	for _, name := range q.placeholders() {
		if name != Unique {
			return unknown("placeholder", name, []string{Unique})
		}
	}
	return checkPath(q.Path, protocol)
}
