package secret

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// Shortest is the least length of a value that is masked. Hiding every "1" or "on" would garble the text.
const Shortest = 4

// Slight reports whether a value that was come across, and not given as a secret, is too short to
// mask. Masking "admin" or "5432" everywhere would hide nothing and ruin the text.
func Slight(value string) bool { return len(strings.TrimSpace(value)) < 6 }

// Scrubber masks secrets in text. It is safe for concurrent use, and a nil one knows no values.
type Scrubber struct {
	mu sync.RWMutex
	// Each slice is sorted.
	values, logValues, identifiers []string
}

// New returns a Scrubber that masks the values, also where a log has quoted or URL-encoded them or
// shows a single line of one.
func New(values ...string) *Scrubber {
	s := &Scrubber{}
	s.Add(values...)
	return s
}

// Add masks more values from now on.
func (s *Scrubber) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.values = addEncodings(s.values, values)
}

// addEncodings returns forms, sorted, with each encoding of values and of their lines.
func addEncodings(forms, values []string) []string {
	for _, value := range values {
		for _, part := range append(slices.DeleteFunc(strings.Split(value, "\n"), Slight), value) {
			if part = strings.TrimSpace(part); len(part) >= Shortest {
				forms = append(forms, spellings(part)...)
			}
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func spellings(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always encodes
	inGo := strconv.Quote(value)
	return []string{value, string(inJSON[1 : len(inJSON)-1]), inGo[1 : len(inGo)-1], url.QueryEscape(value), url.PathEscape(value)}
}

// Scrub returns text with Mask in place of the Scrubber's values and of all that Find finds.
func (s *Scrubber) Scrub(text string) string {
	return maskSpans(text, append(recognise(text), s.findValues(text, false)...))
}

// maskSpans replaces spans in text with Mask. Spans that overlap or touch become one.
func maskSpans(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for i, at := range spans {
		if i == 0 || at.start > done {
			out.WriteString(text[done:at.start])
			out.WriteString(Mask)
		}
		done = max(done, at.end)
	}
	return out.String() + text[done:]
}

// findValues returns the occurrences of registered values in text, except those within an identifier.
func (s *Scrubber) findValues(text string, includeLogValues bool) []span {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var spans []span
	identifierEnd := 0
	for from := range len(text) {
		identifierEnd = max(identifierEnd, from+longestPrefix(s.identifiers, text[from:]))
		length := longestPrefix(s.values, text[from:])
		if includeLogValues {
			length = max(length, longestPrefix(s.logValues, text[from:]))
		}
		if from+length > identifierEnd {
			spans = append(spans, span{from, from + length})
		}
	}
	return spans
}

// longestPrefix gives the length of the longest value that text starts with, or else 0.
func longestPrefix(sorted []string, text string) int {
	for len(text) >= Shortest {
		i, found := slices.BinarySearch(sorted, text)
		if found {
			return len(text)
		} else if i == 0 {
			break
		}
		// A prefix of text is also one of the value that sorts just before it.
		before, shared := sorted[i-1], 0
		for shared < len(before) && before[shared] == text[shared] {
			shared++
		}
		text = text[:shared]
	}
	return 0
}
