package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

const networkPolicy = "NetworkPolicy.networking.k8s.io"

func coversIngress(policy Object) bool {
	types := at[[]any](policy.Object, "spec", "policyTypes")
	return len(types) == 0 || slices.Contains(types, any("Ingress"))
}

// isVendorPolicy reports whether o is a policy such as Cilium's or Calico's, whose rules differ.
func isVendorPolicy(o Object) bool {
	return strings.HasSuffix(o.GetKind(), "NetworkPolicy") && !o.is(networkPolicy)
}

// stripEgress leaves a policy its ingress rules. Policies add up, so any egress rule would be a hole
// in the run's fence.
func (a *adapter) stripEgress(o Object) {
	spec := at[fields](o.Object, "spec")
	if !o.is(networkPolicy) || spec == nil {
		return
	}
	if len(remove(spec, "egress")) > 0 || slices.Contains(at[[]any](spec, "policyTypes"), any("Egress")) {
		spec["policyTypes"] = []any{"Ingress"}
		a.say("Removed the egress rules of %s, which could widen the run's egress fence.", o.Ref())
	}
	walk(spec["ingress"], func(peer fields) {
		match := at[fields](peer, "namespaceSelector", "matchLabels")
		if old := at[string](match, corev1.LabelMetadataName); old != a.Namespace && slices.Contains(a.homes, old) {
			match[corev1.LabelMetadataName] = a.Namespace
			a.say("Changed %s to admit namespace %s in place of %s.", o.Ref(), a.Namespace, old)
		}
	})
}

// admitLoad returns policies that let lastcall's pods in. Each selects the same pods as one of the
// user's: a policy on all pods would cut off those that had none.
func (a *adapter) admitLoad(set Set) Set {
	var added Set
	for _, policy := range set.ofKind(networkPolicy) {
		pods := fields{}
		if selector := at[fields](policy.Object, "spec", "podSelector"); selector != nil {
			pods = runtime.DeepCopyJSON(selector)
		}
		if slices.ContainsFunc(added, func(o Object) bool { return reflect.DeepEqual(at[fields](o.Object, "spec", "podSelector"), pods) }) {
			continue
		}
		name := "lastcall-admit"
		if len(added) > 0 {
			name += fmt.Sprintf("-%d", len(added)+1)
		}
		o := Object{File: policy.File, Line: policy.Line, Released: policy.Released, Unstructured: &unstructured.Unstructured{Object: fields{
			"apiVersion": "networking.k8s.io/v1",
			"kind":       "NetworkPolicy",
			"metadata":   fields{"name": name, "namespace": a.Namespace},
			"spec": fields{
				"podSelector": pods,
				"policyTypes": []any{"Ingress"},
				"ingress": []any{fields{"from": []any{fields{
					"namespaceSelector": fields{},
					"podSelector":       fields{"matchLabels": fields{"app.kubernetes.io/managed-by": "lastcall"}},
				}}}},
			},
		}}}
		added = append(added, o)
		a.say("Added %s, which admits lastcall's load to the pods that %s guards.", o.Ref(), policy.Ref())
	}
	return added
}
