package helm

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"lastcall/scenarios"
	"lastcall/secret"
)

var lineNumber = regexp.MustCompile(`line \d+`)

// readValues merges values as Helm does. Its errors leave out Helm's, which quote the input.
func readValues(layers []scenarios.Chart) (map[string]any, error) {
	values := map[string]any{}
	for _, layer := range layers {
		for _, path := range layer.Values {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, fmt.Errorf("reading the chart's values: %w", err)
			}
			more, err := loader.LoadValues(bytes.NewReader(text))
			if err != nil {
				return nil, fmt.Errorf("%s: values must be a YAML mapping; check the indentation and the quotes",
					strings.TrimSpace(path+" "+lineNumber.FindString(err.Error())))
			}
			values = loader.MergeMaps(values, more)
		}
		for _, assignment := range layer.Set {
			if strvals.ParseInto(assignment, values) != nil {
				name, _, named := strings.Cut(assignment, "=")
				if !named {
					name = "a value with no name"
				}
				return nil, fmt.Errorf(`cannot set %.80s: write NAME=VALUE, with \, for a comma, and do not set a key under a value that is not a mapping`, name)
			}
		}
	}
	return values, nil
}

// IsSecret reports whether an assignment in the form of --set holds a secret.
func IsSecret(assignment string) bool {
	values, err := strvals.Parse(assignment)
	return err != nil || len(secretsOf("", values)) > 0
}

// secretsIn takes the merged values too, as a name may come from one layer and its value from another.
func secretsIn(layers []scenarios.Chart, merged map[string]any) []string {
	secrets := slices.DeleteFunc(secretsOf("", merged), secret.Slight)
	for _, layer := range layers {
		secrets = append(secrets, layer.FromEnv...)
		for _, assignment := range layer.Set {
			values, _ := strvals.Parse(assignment) // readValues has refused what does not parse
			secrets = append(secrets, secretsOf("", values)...)
		}
	}
	return secrets
}

// notSecret matches the names of values that only point to a Secret, or that look like a key and are a version.
var notSecret = regexp.MustCompile(`(?i)(existing\w*|pullSecrets?|image|tag|digest|sha|sha256|commit|revision|version|checksum)$`)

func secretsOf(name string, value any) (secrets []string) {
	var text string
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			// A list of variables has each name beside its value.
			if variable, named := value["name"].(string); named && key == "value" {
				key = variable
			}
			secrets = append(secrets, secretsOf(name+"."+key, inner)...)
		}
	case []any:
		for _, item := range value {
			secrets = append(secrets, secretsOf(name, item)...)
		}
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 64)
	case string, int64:
		text = fmt.Sprint(value)
	}
	if text != "" && !notSecret.MatchString(name) && (secret.Looks(name) || secret.LooksRandom(text)) {
		secrets = append(secrets, text)
	}
	return append(secrets, secret.Find(text)...)
}
