package manifest

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// workloadKinds maps the names that kubectl knows to kinds.
var workloadKinds = map[string]string{
	"deployment": "Deployment.apps", "deployments": "Deployment.apps", "deploy": "Deployment.apps",
	"statefulset": "StatefulSet.apps", "statefulsets": "StatefulSet.apps", "sts": "StatefulSet.apps",
	"daemonset": "DaemonSet.apps", "daemonsets": "DaemonSet.apps", "ds": "DaemonSet.apps",
}

// Workloads returns the Deployments, StatefulSets and DaemonSets.
func (s Set) Workloads() Set {
	return s.ofKind("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps")
}

// Find returns the workload that ref names, as NAME or KIND/NAME.
func (s Set) Find(ref string) (*Object, error) {
	all := s.Workloads()
	found := all.named(ref)
	if kind, name, ok := strings.Cut(ref, "/"); ok {
		groupKind, known := workloadKinds[strings.TrimSuffix(strings.ToLower(kind), ".apps")]
		if !known {
			return nil, fmt.Errorf("workload %q: the kind must be deployment, statefulset or daemonset; for other kinds, choose the pods with --selector", ref)
		}
		found = all.ofKind(groupKind).named(name)
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no workload %q in the manifests, which have %s", ref, all.refs())
	case 1:
		return &found[0], nil
	}
	return nil, fmt.Errorf("%q names several workloads; write one of %s", ref, found.refs())
}

// Template returns a copy of a workload's pod template.
func (o Object) Template() corev1.PodTemplateSpec {
	return as[corev1.PodTemplateSpec](at[fields](o.Object, "spec", "template"))
}

func (o Object) podLabels() labels.Set {
	return texts(o.Object, "spec", "template", "metadata", "labels")
}

// soleWorkload returns the workload that is left when those behind none of the services are set aside.
func (s Set) soleWorkload(services Set) (*Object, error) {
	all := s.Workloads()
	if len(all) == 0 {
		return nil, fmt.Errorf("the manifests have no Deployment, StatefulSet or DaemonSet, only the kinds %q; "+
			"add one with -f, or choose the pods of another kind with --selector", s.kinds())
	}
	pods, served := indexPods(all), map[Object]bool{}
	for _, service := range services {
		for _, w := range pods.behind(service, func(placed) bool { return true }) {
			served[w] = true
		}
	}
	choices := all.where(func(w Object) bool { return served[w] })
	if len(choices) == 0 {
		choices = all
	}
	if len(choices) > 1 {
		return nil, fmt.Errorf("the manifests have several workloads: %s; pick one with --workload", choices.refs())
	}
	return &choices[0], nil
}

// podSelector returns the selector of a workload that will have pods.
func podSelector(w *Object) (labels.Selector, error) {
	if replicas, set := at[fields](w.Object, "spec")["replicas"].(int64); set && replicas <= 0 {
		return nil, w.errorf("has %d replicas, so there is nothing to test; set spec.replicas", replicas)
	}
	if len(w.Template().Spec.Containers) == 0 {
		return nil, w.errorf("has no containers; set spec.template.spec.containers")
	}
	spec := as[metav1.LabelSelector](at[fields](w.Object, "spec", "selector"))
	selector, err := metav1.LabelSelectorAsSelector(&spec)
	switch {
	case err != nil:
		return nil, w.errorf("has an invalid spec.selector: %v", err)
	case selector.Empty():
		return nil, w.errorf("has no spec.selector; set it to the labels of its pod template")
	case !selector.Matches(w.podLabels()):
		return nil, w.errorf("selects {%s}, but its pod template has the labels {%s}; make them agree", selector, w.podLabels())
	}
	return selector, nil
}
