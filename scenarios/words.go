package scenarios

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// splitWords splits a command at spaces, with a shell's quotes and backslashes. No shell runs the
// command, so it refuses what only a shell would act on.
func splitWords(command string) (words []string, err error) {
	var (
		word             strings.Builder
		quote            rune
		escaped, started bool
	)
	for _, c := range strings.TrimSpace(command) {
		switch {
		case escaped:
			escaped = false
			if c == '\n' {
				continue
			}
			if quote == '"' && !strings.ContainsRune("\"\\$`", c) {
				word.WriteRune('\\')
			}
			word.WriteRune(c)
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			word.WriteRune(c)
		case c == '\\':
			escaped = true
			continue
		case c == '$' || c == '`' || quote == 0 && strings.ContainsRune("|&;<>\n", c):
			return nil, fmt.Errorf("%q needs a shell, and commands run without one: write [sh, -c, \"...\"]", c)
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && unicode.IsSpace(c):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
			continue
		default:
			word.WriteRune(c)
		}
		started = true
	}
	if quote != 0 || escaped {
		return nil, errors.New("ends inside a quote, or after a backslash")
	}
	if started {
		words = append(words, word.String())
	}
	return words, nil
}
