package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"lastcall/drill"
	"lastcall/manifest"
	"lastcall/timeline"
)

// Settings are what tune can change, in seconds.
type Settings struct {
	PreStop, Grace int
	// Startup is how long the container may take to start before a probe restarts it. Zero is no limit.
	Startup int
}

// subject is the workload as it stands.
type subject struct {
	workload *manifest.Object
	current  Settings
	// containers has the pod's lasting containers, and server indexes the one behind the port.
	containers []timeline.Container
	specs      map[string]corev1.Container
	server     int
	// registers says that callers use a registry, so a hook must do its work before it sleeps.
	registers bool
}

type object = map[string]any

func newSubject(plan *drill.Plan) (*subject, error) {
	target := plan.Target()
	if target.Workload == nil {
		return nil, errors.New("tune needs a Deployment, StatefulSet or DaemonSet to patch, and not a selector")
	}
	pod := target.Workload.Template().Spec
	s := &subject{
		workload: target.Workload, containers: manifest.Describe(&pod, target.Port.TargetPort),
		specs: map[string]corev1.Container{}, registers: plan.Registry != nil,
	}
	for _, c := range slices.Concat(pod.Containers, pod.InitContainers) {
		s.specs[c.Name] = c
	}
	s.server = max(0, slices.IndexFunc(s.containers, func(c timeline.Container) bool { return c.Serves }))
	server := s.containers[s.server]
	if server.Native {
		return nil, fmt.Errorf("container %q serves the port and is a native sidecar, which tune cannot time", server.Name)
	}
	s.current = Settings{
		PreStop: ceil(server.Sleep.Seconds()),
		Grace:   int(*cmp.Or(pod.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))),
	}
	if probe := cmp.Or(s.specs[server.Name].StartupProbe, s.specs[server.Name].LivenessProbe); probe != nil {
		// The first attempt comes at once, so the last comes a period sooner than is often said.
		s.current.Startup = max(1, int(probe.InitialDelaySeconds+(cmp.Or(probe.FailureThreshold, 3)-1)*period(probe)))
	}
	return s, nil
}

func (s *subject) hookIsRequest() bool {
	return hookOf(s.specs[s.containers[s.server].Name]).HTTPGet != nil
}

// sleepGiven is how long the server's hook sleeps once it is patched to sleep for some seconds. Not every hook can be.
func (s *subject) sleepGiven(seconds int) int {
	server := s.containers[s.server]
	hook := hookOf(s.specs[server.Name])
	switch {
	case hook.HTTPGet != nil || hook.TCPSocket != nil:
		return 0
	case !doesOtherWork(hook):
		return seconds
	}
	hook.Exec = &corev1.ExecAction{Command: withSleep(hook.Exec.Command, time.Duration(seconds)*time.Second-server.Sleep, s.registers)}
	patched := corev1.PodSpec{Containers: []corev1.Container{{Lifecycle: &corev1.Lifecycle{PreStop: &hook}}}}
	return int(manifest.Describe(&patched, intstr.IntOrString{})[0].Sleep.Round(time.Second).Seconds())
}

func period(probe *corev1.Probe) int32 {
	return cmp.Or(probe.PeriodSeconds, 10)
}

// patch is the change to the pod template that gives it the settings.
func (s *subject) patch(to Settings) (object, error) {
	var containers []any
	slept := s.containers[s.server].Sleep
	more := time.Duration(to.PreStop)*time.Second - slept
	for i, c := range s.containers {
		change := object{}
		// Containers that wait at least as long as the server go on doing so.
		follows := !c.Native && c.Sleep > 0 && c.Sleep >= slept && more != 0
		if i == s.server || follows {
			if hook := rewriteHook(s.specs[c.Name], c.Sleep, c.Sleep+more, s.registers); hook != nil {
				change["lifecycle"] = hook
			}
		}
		if i == s.server && to.Startup != s.current.Startup {
			probe, err := startupProbe(s.specs[c.Name], to.Startup)
			if err != nil {
				return nil, err
			}
			change["startupProbe"] = probe
		}
		if len(change) > 0 {
			change["name"], containers = c.Name, append(containers, change)
		}
	}
	spec := object{"terminationGracePeriodSeconds": int64(to.Grace)}
	if len(containers) > 0 {
		spec["containers"] = containers
	}
	return object{"spec": spec}, nil
}

// patchFile is a strategic merge patch that names its object, as kustomize needs.
func (s *subject) patchFile(template object) ([]byte, error) {
	metadata := object{"name": s.workload.GetName()}
	if namespace := s.workload.GetNamespace(); namespace != "" {
		metadata["namespace"] = namespace
	}
	return yaml.Marshal(object{
		"apiVersion": s.workload.GetAPIVersion(), "kind": s.workload.GetKind(), "metadata": metadata, "spec": object{"template": template},
	})
}

// startupProbe allows a number of seconds, by raising the container's own or by copying its liveness probe.
func startupProbe(c corev1.Container, seconds int) (object, error) {
	if own := c.StartupProbe; own != nil {
		every := int(period(own))
		return object{"failureThreshold": int64((seconds-int(own.InitialDelaySeconds)+every-1)/every + 1)}, nil
	}
	return runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.Probe{
		ProbeHandler: c.LivenessProbe.ProbeHandler, TimeoutSeconds: c.LivenessProbe.TimeoutSeconds,
		PeriodSeconds: 1, FailureThreshold: int32(seconds + 1),
	})
}
