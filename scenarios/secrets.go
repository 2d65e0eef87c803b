package scenarios

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"lastcall/secret"
)

var (
	// credentialName goes further than secret.Looks, as the names in a request are terse.
	credentialName = regexp.MustCompile(`(?i)auth($|[^o]|ori[sz])|token|secret|passw|credential|cookie|session|signature|jwt|csrf|xsrf|` +
		`(api|access|private|app|license)key|(^|[-_.])(key|sig|pass|pwd|code|otp|sid)$`)
	credentialScheme = regexp.MustCompile(`(?i)^(?:bearer|basic|token|apikey)\s+(\S+)$`)
)

// Secrets returns the values that must reach no output, longest first, which is the order to replace
// them in: what ${NAME} gave, and credentials in headers and queries.
func (s *Scenario) Secrets() []string {
	secrets := slices.Concat(s.Chart.FromEnv, s.Registry.secrets(), s.Tool.secrets())
	for _, step := range s.Steps {
		secrets = append(secrets, step.Chart.FromEnv...)
	}
	for _, class := range s.Classes {
		secrets = append(secrets, class.FromEnv...)
		for _, request := range class.Chain {
			for name, text := range request.Headers {
				secrets = append(secrets, headerSecrets(name, text)...)
			}
			_, query, _ := strings.Cut(request.Path, "?")
			for parameter := range strings.SplitSeq(query, "&") {
				text := querySecret(parameter)
				secrets = append(secrets, text, unescape(text))
			}
		}
	}
	return tidySecrets(secrets)
}

func headerSecrets(name, text string) []string {
	if scheme := credentialScheme.FindStringSubmatch(text); scheme != nil {
		return []string{text, scheme[1]}
	}
	if !namesCredential(name) {
		return nil
	}
	secrets := []string{text}
	if strings.EqualFold(name, "Cookie") {
		for cookie := range strings.SplitSeq(text, ";") {
			secrets = append(secrets, querySecret(strings.TrimSpace(cookie)))
		}
	}
	return secrets
}

// querySecret returns the value of name=value if either looks like a credential.
func querySecret(parameter string) string {
	name, text, named := strings.Cut(parameter, "=")
	if !named {
		name, text = "", parameter
	}
	if namesCredential(unescape(name)) || secret.LooksRandom(text) {
		return text
	}
	return ""
}

func namesCredential(name string) bool { return secret.Looks(name) || credentialName.MatchString(name) }

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// tidySecrets sorts in place, and drops repeats, short values and bare placeholders.
func tidySecrets(secrets []string) []string {
	secrets = slices.DeleteFunc(secrets, func(text string) bool {
		return len(text) < secret.Shortest || Placeholder.FindString(text) == text
	})
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.Compact(secrets)
}
