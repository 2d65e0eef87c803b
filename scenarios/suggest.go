package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// choose returns the choice that word spells, in any case.
func choose[T ~string](what, word string, choices []T) (T, error) {
	i := slices.IndexFunc(choices, func(c T) bool { return strings.EqualFold(string(c), strings.TrimSpace(word)) })
	if i < 0 {
		return "", unknown(what, word, choices)
	}
	return choices[i], nil
}

// unknown refuses a word, and offers the nearest choice or else all of them.
func unknown[T ~string](what, word string, choices []T) error {
	word = fmt.Sprintf("%.40s", word)
	names := make([]string, len(choices))
	length := utf8.RuneCountInString(word)
	best, least := "", max(2, length/3)+1
	for i, choice := range choices {
		names[i] = string(choice)
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(names[i]))
		if distance < least && distance < length {
			best, least = names[i], distance
		}
	}
	if best != "" {
		return fmt.Errorf("unknown %s %q: did you mean %q?", what, word, best)
	}
	return fmt.Errorf("unknown %s %q: use one of %s", what, word, strings.Join(names, ", "))
}
