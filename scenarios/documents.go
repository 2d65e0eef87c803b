package scenarios

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	apiVersionLine = regexp.MustCompile(`(?m)^\x{FEFF}?apiVersion:`)
	kindLine       = regexp.MustCompile(`(?m)^\x{FEFF}?kind:`)
	scenarioLine   = regexp.MustCompile(`(?m)^\x{FEFF}?(requests|steps):`)
	syntaxLine     = regexp.MustCompile(`^line (\d+): (.*)`)
)

// parseDocuments returns the root of each document that is not empty.
func parseDocuments(path string, text []byte) ([]*yaml.Node, error) {
	// This also knows manifests that are too large to parse, or are templates.
	if apiVersionLine.Match(text) && kindLine.Match(text) {
		// A folder's manifests are skipped, and a scenario must not be skipped with them.
		if at := scenarioLine.FindIndex(text); at != nil {
			return nil, fmt.Errorf("%s:%d: a scenario's file has no apiVersion or kind: keep manifests in a file of their own, "+
				"and name it under manifests", path, lineAt(text, at[0]))
		}
		return nil, fmt.Errorf("%s: %w", path, errManifest)
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s: a scenario file may be %d MiB at most: move large bodies to a bodyFile", path, maxFileSize>>20)
	}
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for room := maxExpanded; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(path, text, err)
		}
		switch root := document.Content[0]; {
		case root.Tag == "!!null":
		case hasKey(root, "apiVersion") && hasKey(root, "kind"):
			return nil, fmt.Errorf("%s: %w", path, errManifest)
		case !fits(root, &room, maxDepth):
			return nil, fmt.Errorf("%s:%d: aliases refer to themselves, or expand to over %d MiB or %d levels",
				path, root.Line, maxExpanded>>20, maxDepth)
		default:
			roots = append(roots, root)
		}
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s: %w", path, errEmpty)
	}
	return roots, nil
}

// slips are what pasting leaves in a file, and the parser's messages do not name.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`\x{A0}`), "replace the no-break space with a plain one"},
}

func syntaxError(path string, source []byte, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	if parts := syntaxLine.FindStringSubmatch(text); parts != nil {
		path, text = path+":"+parts[1], parts[2]
	}
	// The parser quotes the name, which may be a password that starts with a star.
	if strings.Contains(text, "unknown anchor") {
		text = "an alias has no anchor: quote text that starts with *"
	}
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(source); at != nil {
			text += fmt.Sprintf("; on line %d, %s", lineAt(source, at[0]), slip.advice)
		}
	}
	return fmt.Errorf("%s: not valid YAML: %s", path, text)
}

func lineAt(text []byte, offset int) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }

func hasKey(node *yaml.Node, key string) bool {
	if node.Kind != yaml.MappingNode {
		return false
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == key {
			return true
		}
	}
	return false
}

// fits takes the node's size, with aliases written out, from room.
func fits(node *yaml.Node, room *int, depth int) bool {
	const perNode = 8
	node = resolve(node, "").Node
	*room -= perNode + len(node.Value)
	return *room >= 0 && depth > 0 &&
		!slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !fits(child, room, depth-1) })
}
