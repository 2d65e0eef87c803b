package secret

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// tokenFormats lists credentials that have a fixed prefix.
var tokenFormats = []string{
	`(?:AKIA|ASIA)[A-Z0-9]{16}\b`,                     // AWS
	`gh[pousr]_\w{20,}|github_pat_\w{20,}`,            // GitHub
	`gl(?:pat|rt|dt|ptt)-[\w.-]{20,}`,                 // GitLab
	`AIza[\w-]{35}|ya29\.[\w.-]{20,}`,                 // Google
	`[rs]k_(?:live|test)_\w{10,}|whsec_[\w+/]{16,}`,   // Stripe
	`sk-(?:proj-|ant-|svcacct-)[\w-]{20,}|sk-\w{20,}`, // OpenAI, Anthropic
	`(?:xox[a-z]|xapp)-\d[\w-]{10,}`,                  // Slack
	`hooks\.slack\.com/[\w/-]{20,}|discord\.com/api/webhooks/[\w/-]{20,}`,
	`SG\.[\w-]{16,}\.[\w-]{16,}`,              // SendGrid
	`hv[sbr]\.[\w-]{20,}`,                     // Vault
	`(?:npm|hf)_[A-Za-z0-9]{30,}`,             // npm, Hugging Face
	`eyJ[\w=-]{8,}\.[\w=-]{2,}(?:\.[\w=-]*)+`, // JWT, JWE
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	const privateKey = `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?-----END [A-Z ]*-----|.*)`
	return regexp.MustCompile(`\b(?:` + strings.Join(tokenFormats, "|") + `)|` + privateKey)
})

func findTokens(text string) (spans []span) {
	for _, match := range tokenPattern().FindAllStringIndex(text, -1) {
		spans = append(spans, span{match[0], match[1]})
	}
	return spans
}

const (
	minRandomLength = 20
	minHexLength    = 32
	// minDigitBoundaries is the number of changes between letter and digit that no ordinary name reaches.
	minDigitBoundaries = 6
)

var (
	alphanumericRun = regexp.MustCompile(`[A-Za-z0-9]+`)
	hexString       = regexp.MustCompile(`^(0x)?[0-9a-fA-F]+$`)
	// readablePart matches the words, numbers and UUIDs of which names and paths consist.
	readablePart = regexp.MustCompile(`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}|[/_-]?([A-Z]?[a-z]{3,}|[A-Z]{5,}|\d{4,})|[/_-]([A-Z]+|\d+)\b`)
	// idLabel matches the text before a digest or a correlation ID.
	idLabel = regexp.MustCompile(`(?i)(sha\d+|commit|revision|digest|containerd|(trace|span|request|correlation|job|message|container)[ _.-]?id)["':=/ ]+$`)
)

// findHighEntropyStrings returns the strings in text that have the form of a generated key. Shannon
// entropy does not separate these from long class names, so the test is for the absence of words.
func findHighEntropyStrings(text string) (spans []span) {
	const maxLabelLength = 24
	for _, match := range base64Run.FindAllStringIndex(text, -1) {
		start, run := match[0], text[match[0]:match[1]]
		if len(run) < minRandomLength || idLabel.MatchString(text[max(0, start-maxLabelLength):start]) {
			continue
		}
		if isRandomMixedCase(run) {
			spans = append(spans, span{start, match[1]})
			continue
		}
		for _, part := range alphanumericRun.FindAllStringIndex(run, -1) {
			if word := run[part[0]:part[1]]; isRandomAlphanumeric(word) || len(word) >= minRandomLength && isRandomMixedCase(word) {
				spans = append(spans, span{start + part[0], start + part[1]})
			}
		}
	}
	return spans
}

// isRandomMixedCase reports whether run has letters of both cases and is less than two thirds readable.
func isRandomMixedCase(run string) bool {
	return strings.ContainsFunc(run, unicode.IsUpper) && strings.ContainsFunc(run, unicode.IsLower) &&
		3*len(readablePart.ReplaceAllString(run, "")) > len(run)
}

// isRandomAlphanumeric reports whether word is a long hexadecimal string, or alternates between letters and digits.
func isRandomAlphanumeric(word string) bool {
	if len(word) < minRandomLength {
		return false
	}
	if hexString.MatchString(word) {
		return len(word) >= minHexLength && strings.ContainsFunc(word, unicode.IsLetter)
	}
	boundaryCount := 0
	for i := 1; i < len(word); i++ {
		if unicode.IsDigit(rune(word[i])) != unicode.IsDigit(rune(word[i-1])) {
			boundaryCount++
		}
	}
	return boundaryCount >= minDigitBoundaries
}
