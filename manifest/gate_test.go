package manifest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestTheGateComesFirst(t *testing.T) {
	set := mustRead(t, object("v1", "Pod", "p", "spec: {imagePullSecrets: [{name: a}], initContainers: [{name: migrate}], containers: [{name: c}]}"))
	adapted, changes := set.Adapt(Options{Namespace: "run", Gate: &corev1.PodSpec{
		Containers: []corev1.Container{{Name: "gate"}}, ImagePullSecrets: []corev1.LocalObjectReference{{Name: "a"}, {Name: "b"}},
	}})
	spec := as[corev1.PodSpec](at[fields](adapted[0].DeepCopy().Object, "spec"))
	if len(spec.InitContainers) != 2 || spec.InitContainers[0].Name != "gate" || len(spec.ImagePullSecrets) != 2 || len(changes) != 1 {
		t.Errorf("got %v, saying %q", spec, changes)
	}
}

func TestTheNodesNetworkCannotBeFenced(t *testing.T) {
	set := mustRead(t, object("v1", "Pod", "p", "spec: {hostNetwork: true, containers: [{name: c}]}"))
	wantError(t, set.CheckFenceable(), "stdin:", "pod/p", "--allow-egress")
}
