package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Services returns the Services.
func (s Set) Services() Set { return s.ofKind("Service") }

func serviceSpec(o Object) corev1.ServiceSpec {
	return as[corev1.ServiceSpec](at[fields](o.Object, "spec"))
}

func serviceSelector(o Object) labels.Set {
	if at[string](o.Object, "spec", "type") == string(corev1.ServiceTypeExternalName) {
		return nil
	}
	return texts(o.Object, "spec", "selector")
}

func isHeadless(o Object) bool {
	spec := serviceSpec(o)
	return spec.ClusterIP == corev1.ClusterIPNone || slices.Contains(spec.ClusterIPs, corev1.ClusterIPNone)
}

func selects(service Object, pod labels.Set) bool {
	selector := serviceSelector(service)
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(pod)
}

func (s Set) selecting(pod labels.Set) Set {
	return s.where(func(service Object) bool { return selects(service, pod) })
}

// selectors says what each Service selects.
func (s Set) selectors() string {
	return s.list(func(o Object) string {
		what := "no pods"
		if selector := serviceSelector(o); len(selector) > 0 {
			what = "{" + selector.String() + "}"
		}
		return fmt.Sprintf("%s (%s) selects %s", o.Ref(), o.Where(), what)
	})
}

// soleService prefers Services that have the port, then those with a cluster IP.
func soleService(services Set, port string) (Object, error) {
	for _, prefer := range []func(Object) bool{
		func(o Object) bool { return len(tcpPorts(o, port)) > 0 },
		func(o Object) bool { return !isHeadless(o) },
	} {
		if better := services.where(prefer); len(better) > 0 {
			services = better
		}
	}
	if len(services) > 1 {
		return Object{}, fmt.Errorf("several Services lead to the pods: %s; pick one with --service", services.refs())
	}
	return services[0], nil
}

// Ports returns a Service's TCP ports, with their target ports filled in.
func (o Object) Ports() []corev1.ServicePort { return tcpPorts(o, "") }

// tcpPorts returns the TCP ports with that name or number, or with none all of them.
func tcpPorts(service Object, want string) []corev1.ServicePort {
	var ports []corev1.ServicePort
	for _, p := range serviceSpec(service).Ports {
		p.Protocol = cmp.Or(p.Protocol, corev1.ProtocolTCP)
		if p.TargetPort.IntVal == 0 && p.TargetPort.StrVal == "" {
			p.TargetPort = intstr.FromInt32(p.Port)
		}
		if p.Protocol == corev1.ProtocolTCP && (want == "" || want == p.Name || want == strconv.Itoa(int(p.Port))) {
			ports = append(ports, p)
		}
	}
	return ports
}

func choosePort(service Object, want string) (corev1.ServicePort, error) {
	found := tcpPorts(service, want)
	if len(found) == 1 {
		return found[0], nil
	}
	var choices []string
	for _, p := range service.Ports() {
		choice := strconv.Itoa(int(p.Port))
		if p.Name != "" {
			choice += " (" + p.Name + ")"
		}
		choices = append(choices, choice)
	}
	problem := "has no TCP port"
	if len(found) > 1 {
		problem = fmt.Sprintf("has several ports: %s; pick one with --port", strings.Join(choices, ", "))
	} else if len(choices) > 0 {
		problem = fmt.Sprintf("has no TCP port %q, only %s; pick one with --port", want, strings.Join(choices, ", "))
	}
	return corev1.ServicePort{}, service.errorf("%s", problem)
}
