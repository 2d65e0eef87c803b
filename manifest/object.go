// Package manifest reads Kubernetes manifests, finds the service to test in them, and adapts them to
// a run's namespace. It needs no cluster, and every object remembers its file and line.
package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Object is a Kubernetes object and the place that defines it.
type Object struct {
	*unstructured.Unstructured
	File string
	Line int
	// Released marks an object that Helm applies, as a part of its release or a hook.
	Released bool
	// source is nil for an object that was not read from a file.
	source *source
}

// source is where in a document an object stands.
type source struct {
	*document
	// prefix is the object's path in a list. It is empty or ends with a dot.
	prefix string
	// unknown has the paths of the fields that the object's kind lacks.
	unknown []string
}

// Set is objects in the order they were read, or after Adapt in the order to apply them.
type Set []Object

// Live is an object that was read from a cluster. Its place is its namespace.
func Live(object *unstructured.Unstructured) Object {
	return Object{Unstructured: object, File: "namespace " + object.GetNamespace()}
}

// Ref names the object as kubectl does: "deployment/orders".
func (o Object) Ref() string { return strings.ToLower(o.GetKind()) + "/" + o.GetName() }

// Where is the object's place: "k8s/app.yaml:12".
func (o Object) Where() string {
	if o.Line == 0 {
		return o.File
	}
	return fmt.Sprintf("%s:%d", o.File, o.Line)
}

// LineOf finds a field by its path, such as "spec.ports[1].name", or else the nearest one above it.
func (o Object) LineOf(path string) int {
	if o.source == nil {
		return o.Line
	}
	return o.source.lineOf(o.source.prefix + path)
}

// WhereOf is the place of the field that LineOf finds.
func (o Object) WhereOf(path string) string { return fmt.Sprintf("%s:%d", o.File, o.LineOf(path)) }

func (o Object) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s %s", o.Where(), o.Ref(), fmt.Sprintf(format, args...))
}

// groupKind is "Deployment.apps" or "Service". The group tells a Service from Knative's.
func (o Object) groupKind() string { return o.GroupVersionKind().GroupKind().String() }

func (o Object) is(groupKinds ...string) bool { return slices.Contains(groupKinds, o.groupKind()) }

func (s Set) where(keep func(Object) bool) (kept Set) {
	for _, o := range s {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

func (s Set) ofKind(groupKinds ...string) Set {
	return s.where(func(o Object) bool { return o.is(groupKinds...) })
}

func (s Set) named(name string) Set {
	return s.where(func(o Object) bool { return o.GetName() == name })
}

func (s Set) refs() string { return cmp.Or(s.list(Object.Ref), "none") }

// mostListed keeps an error short, however many objects there are.
const mostListed = 20

func (s Set) list(describe func(Object) string) string {
	var parts []string
	for _, o := range s[:min(len(s), mostListed)] {
		parts = append(parts, describe(o))
	}
	if len(s) > mostListed {
		parts = append(parts, fmt.Sprintf("and %d more", len(s)-mostListed))
	}
	return strings.Join(parts, ", ")
}

func (s Set) kinds() []string {
	kinds := map[string]bool{}
	for _, o := range s {
		kinds[o.GetKind()] = true
	}
	return slices.Sorted(maps.Keys(kinds))
}
