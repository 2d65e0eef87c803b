package manifest

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// objects returns the document's object, or those of its list. With lenient, a document that is not
// meant for Kubernetes is skipped.
func (d *document) objects(lenient bool) (Set, []error) {
	value, err := d.parse()
	if err != nil {
		return nil, []error{err}
	}
	if m, _ := value.(fields); value == nil || lenient && isForeign(m) {
		return nil, nil
	}
	return d.decode(value, "", d.line)
}

// isForeign tells the files of other tools from a manifest that lacks a field.
func isForeign(m fields) bool {
	kind, apiVersion := at[string](m, "kind"), at[string](m, "apiVersion")
	if _, known := schemas[kind]; known || strings.HasSuffix(kind, "List") {
		return false
	}
	return m["metadata"] == nil || kind == "" && apiVersion == "" || strings.HasPrefix(apiVersion, "skaffold/")
}

// decode checks the value at a path of the document. The path is empty or ends with a dot.
func (d *document) decode(value any, path string, line int) (Set, []error) {
	m, _ := value.(fields)
	o := Object{Unstructured: &unstructured.Unstructured{Object: m}, File: d.file, Line: line, source: &source{document: d, prefix: path}}
	if _, ok := m["items"]; ok && strings.HasSuffix(o.GetKind(), "List") {
		return d.decodeList(o, path)
	}
	if problem := identify(o); problem != "" {
		return nil, []error{d.errorf(line, "%s", problem)}
	}
	var errs []error
	for _, f := range check(o) {
		if f.unknown && d.keepStrays {
			o.source.unknown = append(o.source.unknown, f.path)
		} else {
			errs = append(errs, d.errorf(o.LineOf(f.path), "%s: %s", o.Ref(), f.problem))
		}
	}
	return Set{o}, errs
}

func (d *document) decodeList(list Object, path string) (Set, []error) {
	var set Set
	var errs []error
	for i, item := range at[[]any](list.Object, "items") {
		// The API server leaves the kind out of the items of a list such as DeploymentList.
		if m, ok := item.(fields); ok && m["kind"] == nil && m["apiVersion"] == nil {
			m["kind"], m["apiVersion"] = strings.TrimSuffix(list.GetKind(), "List"), list.GetAPIVersion()
		}
		itemPath := fmt.Sprintf("%sitems[%d].", path, i)
		objects, itemErrs := d.decode(item, itemPath, d.lineOf(itemPath))
		set, errs = append(set, objects...), append(errs, itemErrs...)
	}
	return set, errs
}

// identify says what keeps a mapping from being an object that can be applied, if anything does.
func identify(o Object) string {
	kind, apiVersion := o.GetKind(), o.GetAPIVersion()
	switch {
	case strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/"), kind == "" && at[[]any](o.Object, "resources") != nil:
		return "this is a kustomization; " + renderKustomize
	case kind == "" && apiVersion != "" && o.Object["version"] != nil:
		return "this is a Helm chart; " + renderHelm
	case kind == "" && apiVersion == "":
		return "this is not a Kubernetes object: it has no apiVersion and no kind"
	case kind == "":
		return "the object has no kind"
	case o.GroupVersionKind().Version == "":
		return fmt.Sprintf("the %s has no valid apiVersion", kind)
	case o.GetName() == "":
		return fmt.Sprintf("the %s needs a metadata.name that is a string", kind)
	case template.MatchString(strings.Join(append(Set{o}.Images(), o.GetName(), o.GetNamespace()), " ")):
		return "this is a Helm template; " + renderHelm
	}
	return ""
}
