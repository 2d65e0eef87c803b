package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// maxLeafDepth bounds nested formats, such as user:password in base64 in a JSON string.
const maxLeafDepth = 4

// leafPatterns each capture the values of a text format.
var leafPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		// A line of INI, TOML, YAML, Java properties or a .env file, without its comment.
		regexp.MustCompile(`(?m)^[ \t]*(?:export +|- +)?["']?[\w.@-]+["']?[ \t]*[=:][ \t]*(.+?)(?:[ \t]+[#;] .*)?$`),
		// An item of a YAML sequence.
		regexp.MustCompile(`(?m)^[ \t]*- +(.+)$`),
		// A pair in a connection string, a query, a list of flags or a YAML flow mapping.
		regexp.MustCompile(`[\w"'](?:= *|: +)(` + quoted + `|[^\s;&,{}]+)`),
		// The text of an XML element.
		regexp.MustCompile(`>([^<>\n]+)</`),
		// A segment between references to other variables.
		regexp.MustCompile(`^([^$]+)\$\(\w+\)`),
		regexp.MustCompile(`\$\(\w+\)([^$]+)`),
	}
})

// ExtractLeaves returns value and the values nested in it, such as the fields of a JSON document or
// the path of a URL. It omits those that are plainly harmless.
func ExtractLeaves(value string) []string {
	var leaves []string
	visited := map[string]bool{}
	level := []string{value}
	for range maxLeafDepth + 1 {
		var next []string
		for _, leaf := range level {
			if leaf = unquote(strings.TrimSpace(leaf)); !visited[leaf] && !isHarmlessValue(leaf) {
				visited[leaf] = true
				leaves, next = append(leaves, leaf), append(next, splitValue(leaf)...)
			}
		}
		level = next
	}
	return leaves
}

func splitValue(value string) (parts []string) {
	if strings.ContainsAny(value[:1], "{[") {
		decoder := json.NewDecoder(strings.NewReader(value))
		decoder.UseNumber()
		if document := any(nil); decoder.Decode(&document) == nil && int(decoder.InputOffset()) == len(value) {
			return appendJSONLeaves(nil, document)
		}
	}
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && utf8.Valid(decoded) {
		parts = append(parts, string(decoded))
	}
	if address, err := url.Parse(strings.TrimPrefix(value, "jdbc:")); err == nil && address.Host != "" {
		return splitURL(address)
	}
	for _, pattern := range leafPatterns() {
		for _, match := range pattern.FindAllStringSubmatch(value, -1) {
			parts = append(parts, match[1])
		}
	}
	if !strings.ContainsAny(value, " \n") {
		parts = append(parts, strings.Split(value, ",")...)
	}
	return parts
}

func appendJSONLeaves(leaves []string, node any) []string {
	switch node := node.(type) {
	case map[string]any:
		for _, child := range node {
			leaves = appendJSONLeaves(leaves, child)
		}
	case []any:
		for _, child := range node {
			leaves = appendJSONLeaves(leaves, child)
		}
	case string:
		return append(leaves, node)
	case json.Number:
		return append(leaves, node.String())
	}
	return leaves
}

var lowerCaseName = regexp.MustCompile(`^[a-z_.-]*$`)

// splitURL omits the user name and path segments that are lower-case names, such as a database's.
func splitURL(address *url.URL) []string {
	parts := slices.DeleteFunc(append(strings.Split(address.Path, "/"), address.User.Username()), lowerCaseName.MatchString)
	password, _ := address.User.Password()
	for _, values := range address.Query() {
		parts = append(parts, values...)
	}
	return append(parts, password, address.Fragment)
}

var (
	harmlessValue = sync.OnceValue(func() *regexp.Regexp {
		const path = `(/\.?[a-z][a-z_.-]*\d?)*/?`
		return regexp.MustCompile(`^(` + strings.Join([]string{
			`(\d{1,5}(\.\d{1,3})?(ms|[smhd%]|[kKMGT]i?B?))+|\d{1,3}0{3,}|\d{1,5}\.\d{1,3}`, // duration, size or round number
			`v?\d{1,3}(\.\d{1,3}){2,3}([:/]\d{1,5})?`,                                      // version or IPv4 address
			`([a-z][a-z0-9.-]*)?:\d{2,5}`,                                                  // host:port
			path,
			`[a-z]+://[a-z0-9.-]+(:\d+)?/?`,
			`https?://[a-z0-9-]+((\.[a-z0-9-]+)?\.svc[a-z.]*)?(:\d+)?` + path, // URL within the cluster
			`\$\(\w+\)|\$\{\w+\}`,
		}, "|") + `)$`)
	})
	harmlessWords = strings.Fields("always console critical default development disable disabled enable enabled graceful " +
		"immediate localhost notice production require required sigint sigquit sigterm staging stderr stdout testing verbose warning")
	// settingName matches the names of variables that select a behavior or name a resource.
	settingName = regexp.MustCompile(`(?i)(^|[_.-])(host|hostname|name|namespace|mode|env|environment|level|format|profiles?|` +
		`profiles_active|region|zone|tz|lang|locale|version|queue|topic|dir|file|user|username)$`)
	settingValue = regexp.MustCompile(`^[\w./,-]+$`)
)

func isHarmlessValue(value string) bool {
	return Slight(value) || slices.Contains(harmlessWords, strings.ToLower(value)) || harmlessValue().MatchString(value)
}

// IsPlainSetting reports whether an environment variable is plainly not a credential, as QUEUE=invoices is.
func IsPlainSetting(name, value string) bool {
	return settingName.MatchString(name) && settingValue.MatchString(value) && !LooksRandom(value)
}
