package secret

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// AddLogValues registers values that are masked only in text that a workload produced. They are
// not known to be credentials, so Scrub leaves them in lastcall's own messages.
func (s *Scrubber) AddLogValues(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logValues = addEncodings(s.logValues, values)
}

// AddIdentifiers registers names, such as those of containers, that outputs contain in any case.
// A registered value is not masked where it lies entirely within one of them.
func (s *Scrubber) AddIdentifiers(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.identifiers = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.identifiers, names))))
}

// ScrubField is Scrub for a short value from a workload, such as a job ID. It also masks the values
// of AddLogValues and well-known token formats, but not high-entropy strings, which IDs often are.
func (s *Scrubber) ScrubField(text string) string {
	return maskSpans(text, slices.Concat(recognise(text), s.findValues(text, true), findTokens(text)))
}

// ScrubLog is ScrubField for free-form output of a workload. It also masks high-entropy strings,
// credentials in base64, and the values of credential keys at any position in a line.
func (s *Scrubber) ScrubLog(text string) string {
	return maskSpans(text, slices.Concat(recognise(text), s.findValues(text, true), findTokens(text),
		findHighEntropyStrings(text), s.findBase64Credentials(text), findLogPairs(text)))
}

var (
	base64Run    = regexp.MustCompile(`[\w+/-]{8,}={0,2}`)
	userPassword = regexp.MustCompile(`^[\w.@+-]{2,}:[!-~]{4,}$`)
	fromURLSafe  = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

// findBase64Credentials returns the base64 strings that encode user:password or contain a registered value.
func (s *Scrubber) findBase64Credentials(text string) (spans []span) {
	for _, match := range base64Run.FindAllStringIndex(text, -1) {
		encoded := fromURLSafe.Replace(text[match[0]:match[1]])
		// The match may include a prefix that is not part of the encoding, so each alignment is decoded.
		for offset := range 4 {
			decoded, _ := base64.RawStdEncoding.DecodeString(encoded[offset:]) // a partial result is searched too
			if offset == 0 && userPassword.Match(decoded) || len(s.findValues(string(decoded), true)) > 0 {
				spans = append(spans, span{match[0], match[1]})
				break
			}
		}
	}
	return spans
}

const ansiColor = `(?:\x1b\[[\d;]*m)*`

var (
	// logKey captures a key and ends at its value. A space before the colon of an unquoted key marks
	// a logger name, as in Spring Boot's layout, and does not match.
	logKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`([\w.-]+)` + ansiColor + `(?:\\?["'] *:|:|\\?["']? *=>?) *` + ansiColor)
	})
	logValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[?(?:` + quoted + `|\\"[^"\n]*\\")|^(?i:(?:basic|bearer|token) +)?[^\s"'{}][^\s"'}&]*`)
	})
	cookieList       = regexp.MustCompile(`^[^\s=;"']+=[^\s;]*(?:; *[^\s=;]+=[^\s;]*)*`)
	credentialSuffix = regexp.MustCompile(`[A-Z]_(KEY|PAT)$|(?i:(^|[_.-])(pw|pwd)$)`)
	passwordKey      = regexp.MustCompile(`(?i)pass|pw`)
	sentenceStart    = regexp.MustCompile(`^[A-Za-z][a-z]*,? ["a-z][a-z]*\b[^=]`)
	// statusWords start the cause in a message such as "cannot read password: permission denied".
	statusWords = strings.Fields("cannot connection context empty eof error expired failed incorrect invalid missing " +
		"nil no none not null open permission required timed timeout true false unable undefined unexpected")
)

// findLogPairs returns the values of the credential keys in text, except those that continue a sentence.
func findLogPairs(text string) (spans []span) {
	for _, match := range logKey().FindAllStringSubmatchIndex(text, -1) {
		key, start := text[match[2]:match[3]], match[1]
		// In "INFO:app.auth:started" the key is a logger name.
		isLoggerName := strings.HasSuffix(text[:match[2]], ":") && text[match[3]:start] == ":" && !passwordKey.MatchString(key)
		if isLoggerName || key == "PWD" || !Looks(key) && !credentialSuffix.MatchString(key) {
			continue
		}
		rest := text[start:]
		value := strings.TrimRight(logValue().FindString(rest), ",;")
		if cookies := cookieList.FindString(rest); cookies != "" && strings.Contains(strings.ToLower(key), "cookie") {
			value = cookies
		}
		bare := unquote(strings.TrimPrefix(value, "["))
		if bare == strings.TrimPrefix(value, "[") {
			bare = value
			isStatus := slices.Contains(statusWords, strings.ToLower(strings.TrimRight(value, ".:")))
			isSentence := !passwordKey.MatchString(key) && !strings.Contains(value, " ") && sentenceStart.MatchString(rest)
			if isStatus || isSentence || portSuffix.MatchString(text[match[3]:start]+value) {
				continue
			}
		}
		if bare != "" && !placeholder.MatchString(bare) {
			start += strings.Index(value, bare)
			spans = append(spans, span{start, start + len(bare)})
		}
	}
	return spans
}

// portSuffix matches what follows the host in "auth:8080/login".
var portSuffix = regexp.MustCompile(`^:\d{2,5}($|[/:])`)
