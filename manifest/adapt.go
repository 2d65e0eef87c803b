package manifest

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Options says what a Set is adapted to.
type Options struct {
	// Namespace is the run's namespace.
	Namespace string
	// Local has the side-loaded images, spelt as Images spells them.
	Local map[string]bool
	// Service names the Service under test.
	Service string
	// Room is nil unless the pods are to be fitted to a cluster that only stands in for the real one.
	Room *Room
	// Replicas sets the replica count of the workload under test. Its Limit applies only if Room is set.
	Replicas ReplicaOptions
	// Gate, if set, has a container to run first in every pod, and the secrets to pull it with.
	Gate *corev1.PodSpec
}

// Adapt returns copies of the objects that are safe to apply in a run's namespace, in the order to
// apply them, and a sentence for each change.
func (s Set) Adapt(options Options) (Set, []string) {
	a := adapter{Options: options, original: s, homes: s.namespaces(), services: s.Services()}
	setReplicas := newReplicaSetter(&a)
	var out Set
	for _, o := range s {
		if reason := a.reasonToSkip(o); reason != "" {
			a.say("Skipped %s: %s.", o.Ref(), reason)
			continue
		}
		o.Unstructured = o.DeepCopy()
		for _, change := range []func(Object){
			a.stripServerFields, a.move, a.moveSubjects, a.moveHosts,
			a.keepInternal, a.spreadTraffic, setReplicas, a.useLocalImages, a.stripEgress, a.fit, a.awaitFence,
		} {
			change(o)
		}
		out = append(out, o)
	}
	out = append(out, a.admitLoad(out)...)
	slices.SortStableFunc(out, func(x, y Object) int { return rank(x) - rank(y) })
	return out, a.changes
}

type adapter struct {
	Options
	original, services Set
	// homes has the namespaces that the objects come from.
	homes   []string
	changes []string
}

func (a *adapter) say(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(a.changes, sentence) {
		a.changes = append(a.changes, sentence)
	}
}

func (a *adapter) reasonToSkip(o Object) string {
	group := o.GroupVersionKind().Group
	switch {
	case o.is("Namespace"):
		return "the run has a namespace of its own"
	case o.is("Ingress.networking.k8s.io", "Ingress.extensions", "Route.route.openshift.io"),
		group == "gateway.networking.k8s.io", group == "gateway.networking.x-k8s.io":
		return "a copy of the service must not take outside traffic"
	case o.isIdleHook():
		return "it is a Helm hook for a test or an uninstall"
	case o.is(autoscalers...):
		return "it would change the number of pods during the test"
	case o.is(networkPolicy) && !coversIngress(o), isVendorPolicy(o):
		return "it could widen the run's egress fence"
	}
	if owner := metav1.GetControllerOf(o); owner != nil {
		if slices.ContainsFunc(a.original.named(owner.Name), func(other Object) bool { return other.GetKind() == owner.Kind }) {
			return fmt.Sprintf("%s/%s makes its own", strings.ToLower(owner.Kind), owner.Name)
		}
	}
	return ""
}

// stripServerFields makes the output of kubectl get fit to apply.
func (a *adapter) stripServerFields(o Object) {
	metadata := at[fields](o.Object, "metadata")
	removed := slices.Concat(
		remove(metadata, "uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
			"deletionGracePeriodSeconds", "selfLink", "managedFields", "ownerReferences", "finalizers"),
		remove(at[fields](metadata, "annotations"), "kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/revision"),
	)
	// Generators write an empty status, which is not worth a sentence.
	if len(removed) > 0 || len(at[fields](o.Object, "status")) > 0 {
		a.say("Removed the status and server-set metadata of %s.", o.Ref())
	}
	delete(o.Object, "status")
}

// rank puts what a pod needs before the pod.
func rank(o Object) int {
	switch o.GetKind() {
	case "CustomResourceDefinition":
		return 0
	case "ServiceAccount", "Role", "ClusterRole", "PriorityClass", "RuntimeClass", "StorageClass", "LimitRange", "ResourceQuota":
		return 1
	case "RoleBinding", "ClusterRoleBinding", "Secret", "ConfigMap", "PersistentVolume", "PersistentVolumeClaim", "NetworkPolicy":
		return 2
	}
	if len(o.containers()) == 0 {
		return 3
	}
	return 4
}
