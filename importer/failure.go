package importer

import (
	"regexp"
	"strings"

	"lastcall/timeline"
)

// failure is how a request ended, in words of our own.
type failure struct {
	outcome   timeline.Outcome
	detail    string
	connected bool
}

var (
	refused      = failure{timeline.Refused, "connection refused", false}
	unreachable  = failure{timeline.Unreachable, "no connection could be made", false}
	dialTimedOut = failure{timeline.Timeout, "timed out connecting", false}
	timedOut     = failure{timeline.Timeout, "timed out", true}
	reset        = failure{timeline.Reset, "connection reset by peer", true}
	streamReset  = failure{timeline.Reset, "the HTTP/2 stream was ended", true}
	unresolved   = failure{timeline.Unsent, "the load tool could not look up the host", false}
	badURL       = failure{timeline.Unsent, "the load tool would not use the URL", false}
)

// symptoms are the errors of Go's HTTP client, which both tools use. The first that fits holds.
var symptoms = []struct {
	text *regexp.Regexp
	failure
}{
	{regexp.MustCompile(`\blookup |no such host`), unresolved},
	{regexp.MustCompile(`too many open files|cannot assign requested address|address already in use|no buffer space|cannot allocate memory`),
		failure{timeline.Unsent, "the load tool ran out of sockets or memory", false}},
	{regexp.MustCompile(`unsupported protocol scheme|no Host in request|^parse |^bad (target|method|URL|header|body)|no targets to attack`), badURL},
	{regexp.MustCompile(`connection refused`), refused},
	{regexp.MustCompile(`\bdial\b.*(timeout|timed out)|while waiting for connection \(Client.Timeout`), dialTimedOut},
	{regexp.MustCompile(`(?i)timeout|timed out|deadline exceeded`), timedOut},
	{regexp.MustCompile(`(context|request|operation was) canceled`), failure{timeline.Abandoned, "the load tool gave it up", true}},
	{regexp.MustCompile(`\bdial\b`), unreachable},
	{regexp.MustCompile(`connection reset|broken pipe`), reset},
	{regexp.MustCompile(`stream error|GOAWAY|client connection lost`), streamReset},
	{regexp.MustCompile(`unexpected EOF`), failure{timeline.Truncated, "closed before the answer was whole", true}},
	{regexp.MustCompile(`\bEOF\b|server closed idle connection`), failure{timeline.Closed, "closed before the answer began", true}},
	{regexp.MustCompile(`tls:|x509:|HTTP response to HTTPS`), failure{timeline.Garbled, "TLS failed, or the certificate was not accepted", true}},
}

// quoted matches the URL in an error, and what the server sent.
var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func classify(text string) failure {
	text = quoted.ReplaceAllString(text, "")
	for _, symptom := range symptoms {
		if symptom.text.MatchString(text) {
			return symptom.failure
		}
	}
	return failure{timeline.Garbled, "an error that lastcall does not know", true}
}

var (
	methodWord = regexp.MustCompile(`^[A-Z]{3,10}$`)
	urlPath    = regexp.MustCompile(`^https?://[^/?#]*(/[^?#]*)?`)
	plainWord  = regexp.MustCompile(`^(v[0-9]+|[a-z]{0,15}([._-][a-z]{1,15}){0,2})$`)
)

// label names a request, as in " on GET /orders/*". A part of the path that is no plain word may be a token.
func label(method, url string) string {
	const mostParts = 8
	match := urlPath.FindStringSubmatch(url)
	if match == nil || !methodWord.MatchString(method) {
		return ""
	}
	parts := strings.SplitN(strings.TrimPrefix(match[1], "/"), "/", mostParts)
	for i, part := range parts {
		if !plainWord.MatchString(part) {
			parts[i] = "*"
		}
	}
	return " on " + method + " /" + strings.Join(parts, "/")
}
