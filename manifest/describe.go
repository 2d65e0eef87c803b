package manifest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"lastcall/secret"
	"lastcall/timeline"
)

// Describe sums up the containers that run for a pod's whole life: the regular ones, then the native
// sidecars. target is the Service's target port.
func Describe(spec *corev1.PodSpec, target intstr.IntOrString) []timeline.Container {
	containers := lasting(spec)
	serving, _ := declaring(containers, target)
	var described []timeline.Container
	for i, c := range containers {
		d := timeline.Container{
			Name: c.Name, Image: c.Image, Serves: i == serving, Native: i >= len(spec.Containers),
			Readiness: describeProbe(c.ReadinessProbe),
			Liveness:  describeProbe(c.LivenessProbe),
			Startup:   describeProbe(c.StartupProbe),
		}
		if c.Lifecycle != nil && c.Lifecycle.PreStop != nil {
			d.Hook, d.Sleep = describeHook(c.Lifecycle.PreStop)
			d.OnlySleeps = OnlySleeps(*c.Lifecycle.PreStop)
		}
		if limit, ok := c.Resources.Limits[corev1.ResourceMemory]; ok {
			d.MemoryLimit = limit.String()
		}
		described = append(described, d)
	}
	return described
}

// PortOf returns the number of a target port in a pod, or 0 for a name that no container declares.
func PortOf(spec *corev1.PodSpec, target intstr.IntOrString) int {
	if target.Type == intstr.Int {
		return int(target.IntVal)
	}
	_, port := declaring(lasting(spec), target)
	return port
}

func lasting(spec *corev1.PodSpec) []corev1.Container {
	containers := slices.Clone(spec.Containers)
	for _, c := range spec.InitContainers {
		if c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			containers = append(containers, c)
		}
	}
	return containers
}

// declaring returns the container that declares a TCP port, and the port's number, or else 0 and 0.
func declaring(containers []corev1.Container, target intstr.IntOrString) (index, port int) {
	for i, c := range containers {
		for _, p := range c.Ports {
			matches := target == intstr.FromInt32(p.ContainerPort) || p.Name != "" && target == intstr.FromString(p.Name)
			if matches && cmp.Or(p.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP {
				return i, int(p.ContainerPort)
			}
		}
	}
	return 0, 0
}

func describeHook(h *corev1.LifecycleHandler) (string, time.Duration) {
	if h.Sleep != nil {
		return fmt.Sprintf("sleep %d s", h.Sleep.Seconds), time.Duration(h.Sleep.Seconds) * time.Second
	}
	var sleep time.Duration
	if h.Exec != nil {
		sleep = sleepIn(h.Exec.Command)
	}
	return describeProbe(&corev1.Probe{Exec: h.Exec, HTTPGet: h.HTTPGet, TCPSocket: h.TCPSocket}), sleep
}

// OnlySleeps reports whether a hook does nothing but sleep.
func OnlySleeps(h corev1.LifecycleHandler) bool {
	return h.Sleep != nil || h.Exec != nil && loneSleep.MatchString(strings.Join(h.Exec.Command, " "))
}

func describeProbe(p *corev1.Probe) string {
	var words string
	switch {
	case p == nil:
	case p.HTTPGet != nil:
		words = "GET " + path.Join("/", p.HTTPGet.Path)
	case p.TCPSocket != nil:
		words = "TCP " + p.TCPSocket.Port.String()
	case p.GRPC != nil:
		words = fmt.Sprintf("gRPC %d", p.GRPC.Port)
	case p.Exec != nil:
		words = "exec: " + strings.Join(strings.Fields(strings.Join(p.Exec.Command, " ")), " ")
	}
	return shorten(secret.New().Scrub(words))
}

// shorten cuts between words: half of a secret would get past a Scrubber that knows all of it.
func shorten(words string) string {
	const most = 80
	if len(words) <= most {
		return words
	}
	return words[:strings.LastIndex(words[:most], " ")+1] + "..."
}

var (
	// How often a loop sleeps is not in the spec.
	loopOrComment = regexp.MustCompile(`(?s)\bdo\b.*?\bdone\b|(?:^|\s)#[^\n]*`)
	loneSleep     = regexp.MustCompile(`^(\S*sh -c )?\s*(exec )?\S*sleep [\d.]+[smh]?;?\s*$`)
	sleepCommand  = regexp.MustCompile(`(?:^|[\s/;&|('"])sleep\s+["']?(\d*\.?\d+)([smh]?)\b`)
)

// sleepIn adds up the fixed sleeps of a command.
func sleepIn(command []string) time.Duration {
	var total time.Duration
	script := loopOrComment.ReplaceAllString(strings.Join(command, " "), " ")
	for _, m := range sleepCommand.FindAllStringSubmatch(script, -1) {
		if d, err := time.ParseDuration(m[1] + cmp.Or(m[2], "s")); err == nil {
			total += d
		}
	}
	return total
}
