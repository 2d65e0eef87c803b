package lint

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"lastcall/manifest"
)

const podPath = "spec.template.spec"

// workload is what the rules know of a Deployment, StatefulSet or DaemonSet.
type workload struct {
	manifest.Object
	relations *manifest.Relations
	services  manifest.Set
	// serves is also set where the manifests have no Service to tell by.
	serves     bool
	pod        corev1.PodSpec
	containers []container
}

// container is one that runs for the pod's whole life.
type container struct {
	corev1.Container
	path   string
	serves bool
	// hook is nil without a preStop action, and sleep is the sum of its fixed sleeps.
	hook  *corev1.LifecycleHandler
	sleep time.Duration
}

// newWorkload returns nil for an object of another kind.
func newWorkload(o manifest.Object, relations *manifest.Relations, anyService bool) *workload {
	if len(manifest.Set{o}.Workloads()) == 0 {
		return nil
	}
	w := &workload{Object: o, relations: relations, services: relations.ServicesOf(o), pod: o.Template().Spec}
	w.serves = len(w.services) > 0 || !anyService
	serving := w.servingContainers()
	for i, described := range manifest.Describe(&w.pod, intstr.IntOrString{}) {
		list, key := w.pod.Containers, "containers"
		if described.Native {
			list, key = w.pod.InitContainers, "initContainers"
			i = slices.IndexFunc(list, func(c corev1.Container) bool { return c.Name == described.Name })
		}
		c := container{Container: list[i], path: fmt.Sprintf("%s.%s[%d]", podPath, key, i), serves: serving[described.Name], sleep: described.Sleep}
		if described.Hook != "" {
			c.hook = c.Lifecycle.PreStop
		}
		w.containers = append(w.containers, c)
	}
	return w
}

// servingContainers names those that the Services lead to or, with none, the first that has a port.
func (w *workload) servingContainers() map[string]bool {
	serving := map[string]bool{}
	for _, service := range w.services {
		for _, port := range service.Ports() {
			for _, c := range manifest.Describe(&w.pod, port.TargetPort) {
				if c.Serves {
					serving[c.Name] = true
				}
			}
		}
	}
	if w.serves && len(serving) == 0 && len(w.pod.Containers) > 0 {
		withPorts := slices.IndexFunc(w.pod.Containers, func(c corev1.Container) bool { return len(c.Ports) > 0 })
		serving[w.pod.Containers[max(withPorts, 0)].Name] = true
	}
	return serving
}

// grace returns the grace period in seconds, and words for it.
func (w *workload) grace() (float64, string) {
	if given := w.pod.TerminationGracePeriodSeconds; given != nil {
		return float64(*given), fmt.Sprintf("the grace period of %d s", *given)
	}
	return corev1.DefaultTerminationGracePeriodSeconds, "the default grace period of 30 s"
}

func eachContainer(check func(*workload, container) *fault) func(*workload) []fault {
	return func(w *workload) (faults []fault) {
		for _, c := range w.containers {
			if f := check(w, c); f != nil {
				faults = append(faults, *f)
			}
		}
		return faults
	}
}

func seconds(d time.Duration) string { return strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + " s" }
