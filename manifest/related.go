package manifest

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Relations tells which objects bear on which, among those that may share a namespace.
type Relations struct {
	// These are by workload, and workloads is by Service.
	services, budgets, workloads map[Object]Set
	// These are by the name of the ConfigMap, and of what is scaled.
	configMaps, scalers map[string][]placed
}

// placed is an object with its namespace at hand.
type placed struct {
	Object
	namespace string
}

func placedOf(o Object) placed { return placed{o, o.GetNamespace()} }

// beside holds for an object that names no namespace too, as that may go anywhere.
func (p placed) beside(other placed) bool {
	return p.namespace == other.namespace || p.namespace == "" || other.namespace == ""
}

// Relations works them out once, so that no question has to search the whole set.
func (s Set) Relations() *Relations {
	r := &Relations{
		services: map[Object]Set{}, budgets: map[Object]Set{}, workloads: map[Object]Set{},
		configMaps: map[string][]placed{}, scalers: map[string][]placed{},
	}
	pods := indexPods(s.Workloads())
	for _, object := range s {
		switch o := placedOf(object); {
		case o.is("Service"):
			for _, w := range pods.behind(object, o.beside) {
				r.services[w], r.workloads[object] = append(r.services[w], object), append(r.workloads[object], w)
			}
		case o.is("PodDisruptionBudget.policy"):
			written := at[fields](object.Object, "spec", "selector")
			if selector, err := metav1.LabelSelectorAsSelector(new(as[metav1.LabelSelector](written))); written != nil && err == nil {
				for _, w := range pods.matching(selector, o.beside) {
					r.budgets[w] = append(r.budgets[w], object)
				}
			}
		case o.is("ConfigMap"):
			r.configMaps[o.GetName()] = append(r.configMaps[o.GetName()], o)
		case o.is(autoscalers...):
			name := at[string](object.Object, "spec", "scaleTargetRef", "name")
			r.scalers[name] = append(r.scalers[name], o)
		}
	}
	return r
}

// ServicesOf returns the Services that select a workload's pods.
func (r *Relations) ServicesOf(workload Object) Set { return r.services[workload] }

// WorkloadsOf returns the workloads whose pods a Service selects.
func (r *Relations) WorkloadsOf(service Object) Set { return r.workloads[service] }

// BudgetsOf returns the PodDisruptionBudgets that cover a workload's pods.
func (r *Relations) BudgetsOf(workload Object) Set { return r.budgets[workload] }

// Replicas is Set.Replicas, with only the autoscalers beside the workload.
func (r *Relations) Replicas(workload Object) int64 {
	return beside(workload, r.scalers[workload.GetName()]).Replicas(workload)
}

// ConfigMap returns the one that a workload means by a name, and its data, which is nil if there is none.
func (r *Relations) ConfigMap(workload Object, name string) (Object, map[string]string) {
	if found := beside(workload, r.configMaps[name]); len(found) > 0 {
		return found[0], texts(found[0].Object, "data")
	}
	return Object{}, nil
}

func beside(o Object, others []placed) (found Set) {
	home := placedOf(o)
	for _, other := range others {
		if home.beside(other) {
			found = append(found, other.Object)
		}
	}
	return found
}
