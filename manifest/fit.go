package manifest

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// fit takes from an object what would keep its pods off the Room's nodes.
func (a *adapter) fit(o Object) {
	if a.Room == nil {
		return
	}
	for _, pod := range o.podSpecs() {
		for _, change := range []func(Object, fields){a.lowerRequests, a.freeFromNodes, a.relaxAffinity, a.relaxSpread} {
			change(o, pod)
		}
		a.dropClass(o, pod, "priorityClassName", "PriorityClass", a.Room.PriorityClasses)
	}
	if o.is("PersistentVolumeClaim", "StatefulSet.apps") {
		walk(o.Object["spec"], func(claim fields) { a.dropClass(o, claim, "storageClassName", "StorageClass", a.Room.StorageClasses) })
	}
}

// lowerRequests leaves the limits, which are what a container runs into.
func (a *adapter) lowerRequests(o Object, pod fields) {
	for _, holder := range slices.Concat([]fields{pod}, items(pod, "initContainers"), items(pod, "containers")) {
		resources := at[fields](holder, "resources")
		requests := requestsOf(as[corev1.ResourceRequirements](resources))
		for _, name := range divisible {
			asked := requests[name]
			share, short := a.Room.share[name]
			if !short || asked.IsZero() {
				continue
			}
			lowered := resource.NewQuantity(max(1, int64(asked.AsApproximateFloat64()*share)>>20)<<20, resource.BinarySI)
			if name == corev1.ResourceCPU {
				lowered = resource.NewMilliQuantity(max(1, int64(asked.AsApproximateFloat64()*share*1000)), resource.DecimalSI)
			}
			if lowered.Cmp(asked) >= 0 {
				continue
			}
			if at[fields](resources, "requests") == nil {
				resources["requests"] = fields{}
			}
			at[fields](resources, "requests")[string(name)] = lowered.String()
			a.say("Lowered the %s request of %q in %s from %s to %s, so that a rollout fits the cluster.",
				name, cmp.Or(at[string](holder, "name"), "the pod"), o.Ref(), &asked, lowered)
		}
	}
}

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

func (a *adapter) freeFromNodes(o Object, pod fields) {
	wanted := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: as[corev1.PodSpec](pod)})
	if slices.ContainsFunc(a.Room.Nodes, func(node corev1.Node) bool { fits, err := wanted.Match(&node); return fits || err != nil }) {
		return
	}
	// A DaemonSet beside the service may be meant for nodes of another sort, and runs well on none.
	if o.is("DaemonSet.apps") && len(a.services.named(a.Service).selecting(o.podLabels())) == 0 {
		return
	}
	remove(pod, "nodeSelector")
	remove(at[fields](pod, "affinity", "nodeAffinity"), required)
	a.say("Removed the nodeSelector and required node affinity of %s, which no node of the cluster meets.", o.Ref())
}

// domains counts the values that the nodes have for a label.
func (room *Room) domains(label string) int64 {
	values := map[string]bool{}
	for _, node := range room.Nodes {
		if value, has := node.Labels[label]; has {
			values[value] = true
		}
	}
	return int64(len(values))
}

func (a *adapter) relaxAffinity(o Object, pod fields) {
	for _, sort := range []struct {
		field, name string
		hopeless    func(domains int64) bool
	}{
		// A rollout needs a place for one pod more.
		{"podAntiAffinity", "anti-affinity", func(domains int64) bool { return domains > 0 && domains <= a.Room.most }},
		{"podAffinity", "pod affinity", func(domains int64) bool { return domains == 0 }},
	} {
		rules := at[fields](pod, "affinity", sort.field)
		var kept []any
		for _, term := range items(rules, required) {
			label := at[string](term, "topologyKey")
			if !sort.hopeless(a.Room.domains(label)) {
				kept = append(kept, term)
				continue
			}
			rules[preferred] = append(at[[]any](rules, preferred), fields{"weight": int64(100), "podAffinityTerm": term})
			a.say("Changed the %s of %s from required to preferred, as the cluster has too few values of %s.", sort.name, o.Ref(), label)
		}
		if remove(rules, required); len(kept) > 0 {
			rules[required] = kept
		}
	}
}

// relaxSpread also counts the nodes that take no pods, as the scheduler does: it never fills their domain.
func (a *adapter) relaxSpread(o Object, pod fields) {
	for _, rule := range items(pod, "topologySpreadConstraints") {
		label := at[string](rule, "topologyKey")
		if rule["whenUnsatisfiable"] == string(corev1.DoNotSchedule) && (a.Room.Tainted || a.Room.domains(label) < max(1, at[int64](rule, "minDomains"))) {
			rule["whenUnsatisfiable"] = string(corev1.ScheduleAnyway)
			remove(rule, "minDomains")
			a.say("Changed the spread of %s over %s to ScheduleAnyway, as the cluster's nodes cannot meet it.", o.Ref(), label)
		}
	}
}

func (a *adapter) dropClass(o Object, holder fields, field, kind string, present []string) {
	name := at[string](holder, field)
	if name == "" || slices.Contains(present, name) || slices.ContainsFunc(a.original.named(name), func(o Object) bool { return o.GetKind() == kind }) {
		return
	}
	remove(holder, field)
	a.say("Removed the %s %s from %s, as the cluster has no such class.", field, name, o.Ref())
}
