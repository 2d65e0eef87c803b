package manifest

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// fields is a YAML mapping. The functions below return parts of one, not copies, and the zero value
// where a path leads nowhere.
type fields = map[string]any

func at[T any](m fields, path ...string) T {
	value, _, _ := unstructured.NestedFieldNoCopy(m, path...)
	typed, _ := value.(T)
	return typed
}

func items(m fields, path ...string) []fields {
	var found []fields
	for _, item := range at[[]any](m, path...) {
		if item, ok := item.(fields); ok {
			found = append(found, item)
		}
	}
	return found
}

// remove deletes keys and returns those that held something.
func remove(m fields, keys ...string) []string {
	var removed []string
	for _, key := range keys {
		if m[key] != nil {
			removed = append(removed, key)
		}
		delete(m, key)
	}
	return removed
}

// walk visits every mapping in a value, in a fixed order.
func walk(value any, visit func(fields)) {
	switch value := value.(type) {
	case fields:
		visit(value)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(value[key], visit)
		}
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	}
}

// as converts part of an object of a kind that Read has checked, and so cannot fail.
func as[T any](m fields) T {
	var typed T
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(m, &typed)
	return typed
}

// text also spells out a number, which is what a password without quotes may parse as.
func text(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// texts returns a copy of a mapping such as labels, or a ConfigMap's data.
func texts(m fields, path ...string) map[string]string {
	copied := map[string]string{}
	for key, value := range at[fields](m, path...) {
		copied[key] = text(value)
	}
	return copied
}
