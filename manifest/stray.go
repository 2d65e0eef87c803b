package manifest

import (
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Stray is a field that Kubernetes does not have in the place where it is written.
type Stray struct {
	Path, Name string
	// Spelling is a field of that place with nearly the same name, if there is one.
	Spelling string
	// Homes has the paths of the nearest places that have such a field. "" is the object's top.
	Homes []string
}

// Strays returns the unknown fields of an object that Survey read.
func (o Object) Strays() []Stray {
	if o.source == nil {
		return nil
	}
	var strays []Stray
	for _, path := range o.source.unknown {
		above, name := ancestry(schemas[o.GetKind()].goType, path)
		strays = append(strays, Stray{Path: path, Name: name, Spelling: above[0].spelling(name), Homes: homesOf(name, above)})
	}
	return strays
}

// place is a mapping in a kind's schema.
type place struct {
	path   string
	goType reflect.Type
}

// children returns the mapping's fields in the schema's order. A list stands for its items.
func (p place) children() (names []string, places []place) {
	if p.goType.Kind() != reflect.Struct {
		return nil, nil
	}
	for _, field := range reflect.VisibleFields(p.goType) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		// The fields of an embedded struct that has a name of its own, such as metadata, are not inline.
		if outer, _, _ := strings.Cut(p.goType.Field(field.Index[0]).Tag.Get("json"), ","); name == "" || len(field.Index) > 1 && outer != "" {
			continue
		}
		child := place{strings.TrimPrefix(p.path+"."+name, "."), field.Type}
		for child.goType.Kind() == reflect.Pointer || child.goType.Kind() == reflect.Slice {
			if child.goType.Kind() == reflect.Slice {
				child.path += "[]"
			}
			child.goType = child.goType.Elem()
		}
		names, places = append(names, name), append(places, child)
	}
	return names, places
}

// ancestry returns the places above an unknown field, nearest first, and its name, which may have dots.
func ancestry(root reflect.Type, path string) (above []place, name string) {
	above, name = []place{{"", root}}, path
	for {
		step, rest, deeper := strings.Cut(name, ".")
		key, _, _ := strings.Cut(step, "[")
		names, places := above[0].children()
		i := slices.Index(names, key)
		if !deeper || i < 0 {
			return above, name
		}
		above, name = slices.Insert(above, 0, place{path[:len(path)-len(rest)-1], places[i].goType}), rest
	}
}

func (p place) spelling(name string) (best string) {
	names, _ := p.children()
	most := min(len(name)/4, 3)
	for _, known := range names {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(known)); d <= most {
			best, most = known, d-1
		}
	}
	return best
}

// homesOf searches outwards from a field's place, a level up or down at a time.
func homesOf(name string, above []place) []string {
	const farthest = 4
	var ring []place
	for distance := 0; distance <= farthest; distance++ {
		if distance < len(above) {
			ring = append(ring, above[distance])
		}
		var homes []string
		var next []place
		for _, p := range ring {
			names, places := p.children()
			// A probe has a grace period too, but it is the pod's that people mean.
			if slices.Contains(names, name) && (name != "terminationGracePeriodSeconds" || p.goType.Name() != "Probe") {
				homes = append(homes, p.path)
			}
			for i, child := range places {
				if !slices.Contains([]string{"status", "initContainers", "ephemeralContainers"}, names[i]) {
					next = append(next, child)
				}
			}
		}
		if len(homes) > 0 {
			return homes
		}
		ring = next
	}
	return nil
}
