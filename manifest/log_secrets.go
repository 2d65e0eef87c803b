package manifest

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lastcall/secret"
)

// RegisterSecrets adds to scrubber the set's Secrets, the values that its pods must not log, and the
// identifiers that stay unmasked.
func (s Set) RegisterSecrets(scrubber *secret.Scrubber) {
	scrubber.Add(s.Secrets()...)
	scrubber.AddLogValues(s.collectLogValues()...)
	scrubber.AddIdentifiers(s.collectIdentifiers()...)
}

// collectIdentifiers returns the names of the objects, containers and images.
func (s Set) collectIdentifiers() []string {
	names := s.Images()
	for _, o := range s {
		names = append(names, o.GetName())
		walk(o.Object["spec"], func(m fields) {
			for _, container := range slices.Concat(items(m, "containers"), items(m, "initContainers")) {
				names = append(names, at[string](container, "name"))
			}
		})
	}
	return names
}

// collectLogValues returns the leaves of every Secret and environment variable, and password-like flag values.
func (s Set) collectLogValues() (values []string) {
	addVariable := func(name, value string) {
		if !secret.IsPlainSetting(name, value) {
			values = append(values, secret.ExtractLeaves(value)...)
		}
	}
	configMaps := map[string][]fields{}
	for _, o := range s.ofKind("ConfigMap") {
		configMaps[o.GetName()] = append(configMaps[o.GetName()], at[fields](o.Object, "data"))
	}
	imported := map[string]bool{}
	for _, o := range s {
		if o.is("Secret") {
			values = append(values, extractSecretLeaves(o)...)
		}
		walk(o.Object["spec"], func(container fields) {
			for _, variable := range items(container, "env") {
				name, reference := at[string](variable, "name"), at[fields](variable, "valueFrom", "configMapKeyRef")
				addVariable(name, text(variable["value"]))
				for _, data := range configMaps[at[string](reference, "name")] {
					addVariable(name, text(data[at[string](reference, "key")]))
				}
			}
			for _, source := range items(container, "envFrom") {
				imported[at[string](source, "configMapRef", "name")] = true
			}
			values = append(values, findPasswordLikeArguments(container)...)
		})
	}
	for name := range imported {
		for _, data := range configMaps[name] {
			for key, value := range data {
				addVariable(key, text(value))
			}
		}
	}
	return values
}

func extractSecretLeaves(o Object) (leaves []string) {
	for _, encoded := range texts(o.Object, "data") {
		if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			leaves = append(leaves, secret.ExtractLeaves(string(decoded))...)
		}
	}
	for _, value := range texts(o.Object, "stringData") {
		leaves = append(leaves, secret.ExtractLeaves(value)...)
	}
	return leaves
}

// scriptOrPath matches the flag values that a diagnosis needs to show PID 1's command.
var scriptOrPath = regexp.MustCompile(`\s|^\.?/|\.[a-z]{2,4}$`)

// findPasswordLikeArguments returns the flag values that mix letters and digits, whatever the flag's name.
func findPasswordLikeArguments(container fields) (values []string) {
	followsFlag := false
	for _, item := range slices.Concat(at[[]any](container, "command"), at[[]any](container, "args")) {
		value, isValue := text(item), followsFlag
		if followsFlag = strings.HasPrefix(value, "-"); followsFlag {
			_, value, isValue = strings.Cut(value, "=")
			followsFlag = !isValue
		}
		if isValue && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter) && !scriptOrPath.MatchString(value) {
			values = append(values, secret.ExtractLeaves(value)...)
		}
	}
	return values
}
