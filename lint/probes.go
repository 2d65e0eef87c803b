package lint

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"lastcall/manifest"
)

func noReadinessProbe(_ *workload, c container) *fault {
	if !c.serves || c.ReadinessProbe != nil {
		return nil
	}
	// A startupProbe holds traffic back at the start, but only there.
	consequence := "it gets traffic as soon as it starts, listening or not"
	if c.StartupProbe != nil {
		consequence = "once started it gets traffic whether or not it can serve"
	}
	return &fault{
		path:    c.path,
		message: fmt.Sprintf("Container %q has no readinessProbe, so %s.", c.Name, consequence),
		fix:     "Add a readinessProbe that passes only when the app can serve.",
	}
}

func sharedProbePath(w *workload, c container) *fault {
	if address := w.address(c.LivenessProbe); address == "" || address != w.address(c.ReadinessProbe) {
		return nil
	}
	return &fault{
		path:    c.path + ".livenessProbe.httpGet.path",
		message: fmt.Sprintf("The liveness and readiness probes of container %q ask one path, so whatever makes it unready for long also restarts it.", c.Name),
		fix:     "Give the livenessProbe a path that checks no dependency, or remove it.",
	}
}

// address is the same for two probes that send the same HTTP request, and empty for other probes.
func (w *workload) address(p *corev1.Probe) string {
	if p == nil || p.HTTPGet == nil {
		return ""
	}
	get := p.HTTPGet
	return fmt.Sprintf("%s:%d/%s %v", get.Host, manifest.PortOf(&w.pod, get.Port), strings.TrimPrefix(get.Path, "/"), get.HTTPHeaders)
}

// longStart is the least initial delay, in seconds, that is taken for a guess at the time to start.
const longStart = 30

func noStartupProbe(_ *workload, c container) *fault {
	probes := []*corev1.Probe{c.LivenessProbe, c.ReadinessProbe}
	i := slices.IndexFunc(probes, func(p *corev1.Probe) bool { return p != nil && p.InitialDelaySeconds >= longStart })
	if i < 0 || c.StartupProbe != nil {
		return nil
	}
	key, consequence := "livenessProbe", "a slower start ends in a restart loop"
	if i == 1 {
		key, consequence = "readinessProbe", "every new pod waits that long, however fast it starts"
	}
	delay := int(probes[i].InitialDelaySeconds)
	const period = 5
	return &fault{
		path:    c.path + "." + key + ".initialDelaySeconds",
		message: fmt.Sprintf("Container %q delays its %s by %d s and has no startupProbe, so %s.", c.Name, key, delay, consequence),
		fix:     fmt.Sprintf("Replace the delay with a startupProbe, such as periodSeconds: %d and failureThreshold: %d.", period, 2*delay/period),
	}
}
