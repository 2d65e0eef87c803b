package report

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var (
	// GitHub Actions obeys "::name" after any indent.
	leadingCommand = regexp.MustCompile(`(?m)^(\pZ*)::`)
	// GitHub Actions, Azure Pipelines and TeamCity obey "##[", "##vso[" and "##teamcity[" anywhere.
	inlineCommand = regexp.MustCompile(`(##[A-Za-z]*)\[`)
)

// Plain makes text safe for a terminal and a CI log, and keeps its newlines. Control characters are
// spelled out, and a backslash breaks what a CI system would take as a command.
func Plain(text string) string {
	text = leadingCommand.ReplaceAllString(visible(text), `${1}\::`)
	return inlineCommand.ReplaceAllString(text, `${1}\[`)
}

// visible spells out each character that would act on the display instead of appearing in it.
func visible(text string) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case !hidden(r):
			b.WriteRune(r)
		case r == '\t':
			b.WriteString("    ")
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func hidden(r rune) bool {
	if r <= 0xff {
		return r != '\n' && unicode.IsControl(r)
	}
	return r == '\ufeff' || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// oneLine is Plain for a place that has room for one line only.
func oneLine(text string) string {
	return Plain(strings.Join(strings.Fields(text), " "))
}
