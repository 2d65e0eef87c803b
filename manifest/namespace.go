package manifest

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var clusterKinds = []string{
	"APIService", "CSIDriver", "ClusterIssuer", "ClusterRole", "ClusterRoleBinding", "ClusterSecretStore",
	"CustomResourceDefinition", "DeviceClass", "FlowSchema", "IngressClass", "MutatingAdmissionPolicy",
	"MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Node", "PersistentVolume", "PriorityClass",
	"PriorityLevelConfiguration", "RuntimeClass", "StorageClass", "ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration", "VolumeAttributesClass",
}

// namespaces returns those that the objects may have been written for.
func (s Set) namespaces() []string {
	names := map[string]bool{}
	for _, o := range s {
		if o.is("Namespace") {
			names[o.GetName()] = true
		} else if !s.isClusterScoped(o) {
			names[cmp.Or(o.GetNamespace(), "default")] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (s Set) isClusterScoped(o Object) bool {
	gvk := o.GroupVersionKind()
	if slices.Contains(clusterKinds, gvk.Kind) {
		return true
	}
	return strings.Contains(gvk.Group, ".") && slices.ContainsFunc(s, func(crd Object) bool {
		spec := at[fields](crd.Object, "spec")
		return spec["scope"] == "Cluster" && spec["group"] == gvk.Group && at[string](spec, "names", "kind") == gvk.Kind
	})
}

func (a *adapter) move(o Object) {
	if a.original.isClusterScoped(o) {
		o.SetNamespace("")
		return
	}
	if old := o.GetNamespace(); old != "" && old != a.Namespace {
		a.say("Moved the objects of namespace %s to %s.", old, a.Namespace)
	}
	o.SetNamespace(a.Namespace)
}

// moveSubjects follows the service accounts that moved. Those of other namespaces stay.
func (a *adapter) moveSubjects(o Object) {
	if !o.is("RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io") {
		return
	}
	for _, subject := range items(o.Object, "subjects") {
		name, old := at[string](subject, "name"), at[string](subject, "namespace")
		moved := slices.Contains(a.homes, old) || len(a.original.ofKind("ServiceAccount").named(name)) > 0
		if subject["kind"] == "ServiceAccount" && old != a.Namespace && moved {
			subject["namespace"] = a.Namespace
			a.say("Pointed %s at service account %s in %s.", o.Ref(), name, a.Namespace)
		}
	}
}

// moveHosts rewrites the DNS names of the Services that moved.
func (a *adapter) moveHosts(o Object) {
	rewrite := func(value any) any {
		if text, ok := value.(string); ok {
			return a.rewriteHosts(o, text)
		}
		return value
	}
	for _, c := range o.containers() {
		for _, variable := range items(c, "env") {
			if value, ok := variable["value"]; ok {
				variable["value"] = rewrite(value)
			}
		}
		for _, words := range [][]any{at[[]any](c, "command"), at[[]any](c, "args")} {
			for i := range words {
				words[i] = rewrite(words[i])
			}
		}
	}
	var plain, encoded fields
	if o.is("ConfigMap") {
		plain = at[fields](o.Object, "data")
	} else if o.is("Secret") {
		plain, encoded = at[fields](o.Object, "stringData"), at[fields](o.Object, "data")
	}
	for _, key := range slices.Sorted(maps.Keys(plain)) {
		plain[key] = rewrite(plain[key])
	}
	for _, key := range slices.Sorted(maps.Keys(encoded)) {
		if data, err := base64.StdEncoding.DecodeString(at[string](encoded, key)); err == nil {
			if moved := a.rewriteHosts(o, string(data)); moved != string(data) {
				encoded[key] = base64.StdEncoding.EncodeToString([]byte(moved))
			}
		}
	}
}

// dotted matches a name with dots, and the signs around it that show it to be a file or a key.
var dotted = regexp.MustCompile(`(/*)([\w-]+(?:\.[\w-]+)+)( *=|: |:\n)?`)

func (a *adapter) rewriteHosts(o Object, text string) string {
	return dotted.ReplaceAllStringFunc(text, func(match string) string {
		m := dotted.FindStringSubmatch(match)
		parts := strings.Split(m[2], ".")
		end := slices.Index(parts[2:], "svc") + 2
		if end < 2 {
			// A bare "db.prod" is a host only where it is neither a path nor a key.
			if end = len(parts); end > 3 || m[1] == "/" || m[3] != "" {
				return match
			}
		}
		service, old := parts[end-2], parts[end-1]
		if old == a.Namespace || !a.hasMoved(service, old) {
			return match
		}
		a.say("Changed the host %s.%s to %s.%s in %s.", service, old, service, a.Namespace, o.Ref())
		parts[end-1] = a.Namespace
		return m[1] + strings.Join(parts, ".") + m[3]
	})
}

func (a *adapter) hasMoved(service, from string) bool {
	return slices.Contains(a.homes, from) && slices.ContainsFunc(a.services, func(o Object) bool {
		return o.GetName() == service && cmp.Or(o.GetNamespace(), from) == from
	})
}
