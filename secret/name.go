// Package secret keeps credentials out of what lastcall writes and prints.
package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notLetter = regexp.MustCompile(`[^a-z]+`)

	// These match a name in lower case, with a space between its words.
	secretWord = regexp.MustCompile(`pass(word|wd|phrase)|(secrets?|token|credentials?|authorization|cookie)\b` +
		`|\b(pass|creds|auth|dsn|jwt|signature)$|.\bpwd$|connection ?string` +
		`|(api|access|account|app|auth|client|encryption|license|master|private|secret|session|signing|ssh|tls) ?key\b`)
	aboutSecret = regexp.MustCompile(`\b(name|namespace|file|path|dir|ref|url|uri|endpoint|host|port|domain|header|type|` +
		`mode|method|provider|issuer|audience|enabled?|required|secure|ttl|timeout|expiry|expiration|seconds|length|limit)$`)
)

// Looks reports whether the name of a variable, key, flag or header suggests that its value is a
// credential. DB_PASSWORD does. DB_PASSWORD_FILE, which only says where one is, does not.
func Looks(name string) bool {
	if !hasStem(name) {
		return false
	}
	words := strings.ToLower(camelHump.ReplaceAllString(name, "$1 $2"))
	words = strings.TrimSpace(notLetter.ReplaceAllString(words, " "))
	return secretWord.MatchString(words) && !aboutSecret.MatchString(words)
}

// stems has a part of each secretWord and of each shape.
var stems = strings.Fields("pass pwd secret token cred auth cookie dsn jwt signature connection key bearer @")

// hasStem spares most text the regular expressions, which are far slower.
func hasStem(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}
