package manifest

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"
)

// Room is what a cluster has for a run's pods.
type Room struct {
	// Nodes are those that take ordinary pods, and Free is what they have between them.
	Nodes                           []corev1.Node
	Free                            corev1.ResourceList
	PriorityClasses, StorageClasses []string
	// Tainted says that there are other nodes too, which take none.
	Tainted bool

	// share is the part of each request that is kept, for the resources that are short.
	share map[corev1.ResourceName]float64
	// most is the most pods that any workload has.
	most int64
}

// divisible has the resources of which a pod can ask for less, and run all the same.
var divisible = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

// Reserve makes room for a set, whose workloads may be scaled to that many pods. It is called for every
// revision before any is adapted, so that an upgrade changes no request that the user did not change.
func (room *Room) Reserve(s Set, scaledTo int64, replicas ReplicaOptions) error {
	need, largest := map[corev1.ResourceName]float64{}, map[corev1.ResourceName]float64{}
	for _, o := range s {
		for _, spec := range o.podSpecs() {
			pods := max(replicas.EffectiveReplicas(s, o), scaledTo)
			if o.is("DaemonSet.apps") {
				pods = int64(len(room.Nodes))
			}
			room.most = max(room.most, pods)
			requests := podresource.PodRequests(&corev1.Pod{Spec: withDefaultRequests(spec)}, podresource.PodResourcesOptions{})
			for _, name := range slices.Sorted(maps.Keys(requests)) {
				amount := requests[name]
				if !slices.Contains(divisible, name) && amount.AsApproximateFloat64() > room.largestNode(name) {
					return o.errorf("asks for %s of %s, and no node of the kind cluster has that; remove it for the test, or name a cluster that has it with --context", &amount, name)
				}
				// An old pod holds its requests until it has gone, so a rollout can need room for each pod twice.
				need[name] += 2 * float64(pods) * amount.AsApproximateFloat64()
				largest[name] = max(largest[name], amount.AsApproximateFloat64())
			}
		}
	}
	for _, name := range divisible {
		free := room.Free[name]
		share := min(free.AsApproximateFloat64()/need[name], room.largestNode(name)/largest[name])
		if free.Sign() > 0 && share < 1 {
			room.shrink(name, share/2) // the other half is for runs beside this one
		}
	}
	return nil
}

func (room *Room) shrink(name corev1.ResourceName, share float64) {
	if room.share == nil {
		room.share = map[corev1.ResourceName]float64{}
	}
	if old, short := room.share[name]; !short || share < old {
		room.share[name] = share
	}
}

func (room *Room) largestNode(name corev1.ResourceName) (amount float64) {
	for _, node := range room.Nodes {
		amount = max(amount, node.Status.Allocatable.Name(name, resource.DecimalSI).AsApproximateFloat64())
	}
	return amount
}

// withDefaultRequests does what the API server does: a limit with no request is the request too.
func withDefaultRequests(spec fields) corev1.PodSpec {
	pod := as[corev1.PodSpec](spec)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].Resources.Requests = requestsOf(containers[i].Resources)
		}
	}
	return pod
}

func requestsOf(resources corev1.ResourceRequirements) corev1.ResourceList {
	requests := corev1.ResourceList{}
	maps.Copy(requests, resources.Limits)
	maps.Copy(requests, resources.Requests)
	return requests
}

// podSpecs looks at any depth, as containers does.
func (o Object) podSpecs() (specs []fields) {
	walk(o.Object["spec"], func(m fields) {
		if len(items(m, "containers")) > 0 {
			specs = append(specs, m)
		}
	})
	return specs
}
