package manifest

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// SelectRegistered is Select for pods that callers find in a registry, and that so need no Service.
// The Target of a workload with none has a headless one that is not in the manifests.
func (s Set) SelectRegistered(c Choice) (Target, error) {
	if c.Selector != "" || c.Service != "" {
		return s.Select(c)
	}
	services := s.Services()
	w, err := s.soleWorkload(services)
	if c.Workload != "" {
		w, err = s.Find(c.Workload)
	}
	if err != nil || len(services.selecting(w.podLabels())) > 0 {
		return s.Select(c)
	}
	ports := containerPorts(w, c.Port)
	if len(ports) == 0 {
		return Target{}, w.errorf("has no Service and declares no containerPort; give the port that its pods register with --port")
	}
	selector := fields{}
	for key, value := range w.podLabels() {
		selector[key] = value
	}
	c.Workload = w.Ref()
	return append(slices.Clone(s), Object{File: w.File, Line: w.Line, Unstructured: &unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": "Service", "metadata": fields{"name": w.GetName()},
		"spec": fields{"clusterIP": "None", "selector": selector, "ports": ports},
	}}}).Select(c)
}

// containerPorts gives as a Service's ports the number that was chosen, or else those that are declared.
func containerPorts(w *Object, chosen string) (ports []any) {
	if number, err := strconv.ParseInt(chosen, 10, 32); err == nil {
		return []any{fields{"port": number}}
	}
	pod := w.Template()
	for _, c := range lasting(&pod.Spec) {
		for _, p := range c.Ports {
			ports = append(ports, fields{"name": p.Name, "port": int64(p.ContainerPort), "protocol": string(p.Protocol)})
		}
	}
	return ports
}
