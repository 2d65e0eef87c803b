package manifest

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

// CheckFenceable refuses pods that no egress fence can hold.
func (s Set) CheckFenceable() error {
	for _, o := range s {
		if slices.ContainsFunc(o.podSpecs(), func(spec fields) bool { return spec["hostNetwork"] == true }) {
			return o.errorf("has hostNetwork, so it cannot be kept from reaching your real services: remove that, or pass --allow-egress")
		}
	}
	return nil
}

// awaitFence has each pod wait for the egress fence before anything of the user's runs in it.
func (a *adapter) awaitFence(o Object) {
	if a.Gate == nil {
		return
	}
	for _, spec := range o.podSpecs() {
		gate, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(a.Gate) // a PodSpec always converts
		// With these the pod keeps its class of service, and fits the same quota.
		if resources := at[fields](items(spec, "containers")[0], "resources"); resources != nil {
			items(gate, "containers")[0]["resources"] = runtime.DeepCopyJSON(resources)
		}
		spec["initContainers"] = slices.Concat(at[[]any](gate, "containers"), at[[]any](spec, "initContainers"))
		for _, secret := range items(gate, "imagePullSecrets") {
			if !slices.ContainsFunc(items(spec, "imagePullSecrets"), func(has fields) bool { return has["name"] == secret["name"] }) {
				spec["imagePullSecrets"] = append(at[[]any](spec, "imagePullSecrets"), secret)
			}
		}
		a.say("Added an init container to %s that waits for the egress fence, as this cluster lets a pod's first connections through.", o.Ref())
	}
}
