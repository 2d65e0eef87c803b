package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	yamlv3 "go.yaml.in/yaml/v3"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// document is one YAML document or JSON value of a file.
type document struct {
	file string
	// line is where text starts in the file.
	line int
	text string
	// tree serves only to find lines, so it is parsed when one is asked for.
	tree     yamlv3.Node
	treeOnce sync.Once
	// keepStrays makes an unknown field no error.
	keepStrays bool
}

var (
	separator = regexp.MustCompile(`^(---|\.\.\.)(\s|$)`)
	blank     = regexp.MustCompile(`^(\s*(#.*)?|%YAML.*)\n?$`)
)

// split cuts a file into documents, each starting at its first line of content. They are parsed one
// by one, so that an error in one does not hide those in the next.
func split(file, text string) []*document {
	var docs []*document
	start, first, offset, number := -1, 0, 0, 0
	end := func() {
		if start >= 0 {
			docs = append(docs, splitJSON(&document{file: file, line: first, text: text[start:offset]})...)
		}
		start = -1
	}
	for line := range strings.Lines(text) {
		number++
		content := line
		if separator.MatchString(line) {
			end()
			content = line[len("---"):]
		}
		if start < 0 && !blank.MatchString(content) {
			start, first = offset+len(line)-len(content), number
		}
		offset += len(line)
	}
	end()
	return docs
}

// splitJSON separates JSON objects that follow one another, as jq prints them.
func splitJSON(d *document) []*document {
	var docs []*document
	for strings.HasPrefix(strings.TrimSpace(d.text), "{") {
		decoder := json.NewDecoder(strings.NewReader(d.text))
		if decoder.Decode(new(json.RawMessage)) != nil {
			break
		}
		value := d.text[:decoder.InputOffset()]
		docs = append(docs, &document{file: d.file, line: d.line, text: value})
		rest := strings.TrimLeft(d.text[len(value):], " \t\n")
		if rest == "" {
			return docs
		}
		d = &document{file: d.file, line: d.line + strings.Count(d.text[:len(d.text)-len(rest)], "\n"), text: rest}
	}
	return append(docs, d)
}

var (
	kindKey    = regexp.MustCompile(`(?m)^kind:`)
	template   = regexp.MustCompile(`\{\{-?\s*([.$]|/\*|(if|range|with|include|define|template|toYaml|tpl|end)\b)`)
	pasted     = regexp.MustCompile("(?m)^```|(^ *|:)\u00a0")
	syntaxLine = regexp.MustCompile(`^yaml: line (\d+): (.*)`)
)

func (d *document) parse() (any, error) {
	data := []byte(d.text)
	if !json.Valid(data) {
		var err error
		if data, err = yaml.YAMLToJSON(data); err != nil {
			return nil, d.syntaxError(err)
		}
	}
	var value any
	if kjson.Unmarshal(data, &value) != nil {
		return nil, d.errorf(d.line, "a number is too large or the nesting too deep")
	}
	// The parser lets a later key replace an earlier one, which here would lose a whole object.
	if kinds := kindKey.FindAllStringIndex(d.text, 2); len(kinds) > 1 {
		return nil, d.errorf(d.lineAt(kinds[1][0]), `a second "kind" in one document; put a line of --- between objects`)
	}
	return value, nil
}

// syntaxError repeats only the scanner's messages, which are fixed. The others quote the input.
func (d *document) syntaxError(err error) error {
	if m := template.FindStringIndex(d.text); m != nil {
		return d.errorf(d.lineAt(m[0]), "this is a Helm template; %s", renderHelm)
	}
	if m := pasted.FindStringIndex(d.text); m != nil {
		return d.errorf(d.lineAt(m[0]), "invalid YAML: remove the Markdown fence or the no-break space that pasting left on this line")
	}
	if m := syntaxLine.FindStringSubmatch(err.Error()); m != nil {
		line, _ := strconv.Atoi(m[1])
		return d.errorf(d.line+line-1, "invalid YAML: %s; check the indentation (spaces only) and the quotes near this line", m[2])
	}
	if strings.Contains(err.Error(), "excessive aliasing") {
		return d.errorf(d.line, "the aliases of this document expand to too much")
	}
	return d.errorf(d.line, "invalid YAML in the document that starts here; quote values that start with *, &, !, { or [")
}

func (d *document) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", d.file, line, fmt.Sprintf(format, args...))
}

func (d *document) lineAt(offset int) int { return d.line + strings.Count(d.text[:offset], "\n") }

// lineOf finds a field by its path, such as "spec.ports[1].name", or else the nearest one above it.
func (d *document) lineOf(path string) int {
	d.treeOnce.Do(func() {
		_ = yamlv3.Unmarshal([]byte(d.text), &d.tree) // with no tree, the document's own line will do
	})
	if len(d.tree.Content) == 0 {
		return d.line
	}
	node, line := d.tree.Content[0], 1
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		key, value := child(node, step)
		if key == nil {
			break
		}
		node, line = value, key.Line
	}
	return d.line + line - 1
}

func child(node *yamlv3.Node, step string) (key, value *yamlv3.Node) {
	if i, err := strconv.Atoi(step); err == nil && node.Kind == yamlv3.SequenceNode && i >= 0 && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	for i := 0; node.Kind == yamlv3.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
