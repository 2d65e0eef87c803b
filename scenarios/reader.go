package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// reader turns one YAML document into a scenario. It goes on after a problem, to report all at once.
type reader struct {
	file     string
	problems []problem
	// payload counts the bytes of bodies and descriptors so far.
	payload int64
}

type problem struct {
	line int
	text string
}

// value is a YAML node, with the key that it stands under. The zero value is a key that was not given.
type value struct {
	*yaml.Node
	key string
}

func (v value) given() bool { return v.Node != nil }

func (v value) null() bool { return v.Tag == "!!null" }

func resolve(node *yaml.Node, key string) value {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return value{node, key}
}

func (r *reader) fail(v value, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if v.key != "" {
		text = v.key + ": " + text
	}
	r.problems = append(r.problems, problem{v.Line, text})
}

// check reports err, if there is one, at v.
func (r *reader) check(v value, err error) bool {
	if err != nil {
		r.fail(v, "%v", err)
	}
	return err == nil
}

// err lists the problems by line.
func (r *reader) err() error {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	problems := slices.Compact(r.problems)
	var errs []error
	for _, p := range problems[:min(len(problems), maxProblems)] {
		errs = append(errs, fmt.Errorf("%s:%d: %s", r.file, p.line, p.text))
	}
	if more := len(problems) - maxProblems; more > 0 {
		errs = append(errs, fmt.Errorf("%s: and %d more problems", r.file, more))
	}
	return errors.Join(errs...)
}

// entry is a key of a mapping, and its value.
type entry struct {
	name  value
	value value
}

// entries returns a mapping's entries: its own, and then those that it merges with << and does not override.
func (r *reader) entries(v value) []entry {
	if !v.given() || v.null() {
		return nil
	}
	if v.Kind != yaml.MappingNode {
		r.fail(v, "expected a mapping, as in {key: value}")
		return nil
	}
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		name := resolve(pair[0], v.key)
		e := entry{name, resolve(pair[1], name.Value)}
		switch first, repeated := lines[name.Value]; {
		case name.Kind != yaml.ScalarNode:
			r.fail(name, "a key must be text")
		case name.Tag == "!!merge":
			for _, source := range r.list(e.value) {
				merged = append(merged, r.entries(source)...)
			}
		case repeated:
			r.fail(name, "key %.40q is already set on line %d", name.Value, first)
		default:
			lines[name.Value] = name.Line
			own = append(own, e)
		}
	}
	for _, e := range merged {
		if _, overridden := lines[e.name.Value]; !overridden {
			lines[e.name.Value] = e.name.Line
			own = append(own, e)
		}
	}
	return own
}

// fields is a mapping with known keys.
type fields map[string]value

// fields refuses any other key than those known.
func (r *reader) fields(v value, known keys) fields {
	found, names := fields{}, known.names()
	for _, e := range r.entries(v) {
		switch {
		case slices.Contains(names, e.name.Value):
			found[e.name.Value] = e.value
		case v.Style == yaml.FlowStyle && e.value.null():
			// This may be the rest of a body, which must not be shown.
			r.fail(e.name, "a key with no value: inside { }, quote text that has a comma, and put a space after each colon")
		default:
			r.check(e.name, unknown("key", e.name.Value, names))
		}
	}
	return found
}

// refuse reports each of the keys that is given.
func (r *reader) refuse(f fields, why string, keys ...string) {
	for _, key := range keys {
		if f[key].given() {
			r.fail(f[key], "%s", why)
		}
	}
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

// list returns a sequence's items. Any other value counts as a list of one.
func (r *reader) list(v value) []value {
	if !v.given() || v.null() {
		return nil
	}
	if v.Kind != yaml.SequenceNode {
		return []value{v}
	}
	items := make([]value, len(v.Content))
	for i, item := range v.Content {
		items[i] = resolve(item, v.key)
	}
	return items
}

func (r *reader) listUpTo(v value, limit int) []value {
	items := r.list(v)
	if len(items) > limit {
		r.fail(v, "%d items are more than the limit of %d", len(items), limit)
		return items[:limit]
	}
	return items
}
