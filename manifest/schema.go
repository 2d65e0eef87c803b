package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	strictjson "sigs.k8s.io/json"
)

type schema struct {
	apiVersion string
	goType     reflect.Type
}

// schemas has the kinds that are decoded strictly. The cluster checks the others.
var schemas = map[string]schema{
	"Deployment":    {"apps/v1", reflect.TypeFor[appsv1.Deployment]()},
	"StatefulSet":   {"apps/v1", reflect.TypeFor[appsv1.StatefulSet]()},
	"DaemonSet":     {"apps/v1", reflect.TypeFor[appsv1.DaemonSet]()},
	"ReplicaSet":    {"apps/v1", reflect.TypeFor[appsv1.ReplicaSet]()},
	"Job":           {"batch/v1", reflect.TypeFor[batchv1.Job]()},
	"CronJob":       {"batch/v1", reflect.TypeFor[batchv1.CronJob]()},
	"Pod":           {"v1", reflect.TypeFor[corev1.Pod]()},
	"Service":       {"v1", reflect.TypeFor[corev1.Service]()},
	"ConfigMap":     {"v1", reflect.TypeFor[corev1.ConfigMap]()},
	"NetworkPolicy": {"networking.k8s.io/v1", reflect.TypeFor[networkingv1.NetworkPolicy]()},
}

// fault is a problem with one field. It never quotes the field's value.
type fault struct {
	path, problem string
	unknown       bool
}

func check(o Object) []fault {
	s, known := schemas[o.GetKind()]
	if !known {
		// A workload with a misspelt kind would pass for an object that needs no checking.
		if o.GroupVersionKind().Group == appsv1.GroupName && o.GetKind() != "ControllerRevision" {
			return []fault{{path: "kind", problem: "kind must be spelt Deployment, StatefulSet, DaemonSet or ReplicaSet"}}
		}
		return nil
	}
	if o.GetAPIVersion() != s.apiVersion {
		if group := o.GroupVersionKind().Group; strings.Contains(group, ".") && group != "networking.k8s.io" {
			return nil // a custom resource with a built-in kind's name
		}
		return []fault{{path: "apiVersion", problem: fmt.Sprintf("apiVersion must be %s, not %s", s.apiVersion, o.GetAPIVersion())}}
	}
	unknown, err := s.decode(o.Object)
	if err != nil {
		return s.mistyped(o.Object, "", func(v any) any { return v })
	}
	var faults []fault
	for _, err := range unknown {
		if field, ok := errors.AsType[strictjson.FieldError](err); ok {
			faults = append(faults, fault{path: field.FieldPath(), problem: err.Error() + "; check its spelling and indentation", unknown: true})
		}
	}
	return faults
}

func (s schema) decode(object any) (unknown []error, err error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	return strictjson.UnmarshalStrict(data, reflect.New(s.goType).Interface(), strictjson.DisallowUnknownFields)
}

// mistyped finds every field under value that does not decode. The decoder stops at the first and
// gives no list indexes, so each part is tried alone, with wrap putting it back in its place.
func (s schema) mistyped(value any, path string, wrap func(any) any) []fault {
	_, err := s.decode(wrap(value))
	if err == nil {
		return nil
	}
	fits := func(empty any) bool { _, err := s.decode(wrap(empty)); return err == nil }
	var faults []fault
	if m, ok := value.(fields); ok && fits(fields{}) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			inner := strings.TrimPrefix(path+"."+key, ".")
			faults = append(faults, s.mistyped(m[key], inner, func(v any) any { return wrap(fields{key: v}) })...)
		}
	} else if list, ok := value.([]any); ok && fits([]any{}) {
		for i, item := range list {
			faults = append(faults, s.mistyped(item, fmt.Sprintf("%s[%d]", path, i), func(v any) any { return wrap([]any{v}) })...)
		}
	}
	if len(faults) > 0 {
		return faults
	}
	return []fault{{path: path, problem: path + " " + expectation(err)}}
}

func expectation(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return "has a value that Kubernetes cannot parse"
	}
	switch mismatch.Type.Kind() {
	case reflect.String:
		return "must be a string; put the value in quotes"
	case reflect.Bool:
		return "must be true or false, without quotes"
	case reflect.Slice:
		return "must be a list"
	case reflect.Map, reflect.Struct:
		return "must be a mapping"
	default:
		return "must be a whole number in range, without quotes or a unit"
	}
}
