package drill

import (
	"regexp"
	"slices"

	"lastcall/manifest"
)

// Only a cluster knows every kind's scope. These are Kubernetes' own, and others' by convention.
var clusterScoped = regexp.MustCompile(`^(Cluster.+|CustomResourceDefinition|PersistentVolume|APIService|` +
	`(Priority|Storage|Ingress|Runtime|Gateway)Class|.+WebhookConfiguration|.+AdmissionPolicy(Binding)?)$`)

// NeedsWholeCluster reports whether the scenario changes what is outside a namespace of its own, or has a
// heavy load, so that it and a run beside it could disturb each other.
func (p *Plan) NeedsWholeCluster() bool {
	return p.Attach != "" || p.NeedsWorkers() || p.agents().Heavy ||
		slices.ContainsFunc(p.manifests, func(o manifest.Object) bool { return clusterScoped.MatchString(o.GetKind()) })
}
