package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"lastcall/agent"
)

const agentContainer = "agent"

// Agent is a running agent.
type Agent struct {
	*agent.Link
	Role      agent.Role
	Pod, Node string
	IP        netip.Addr
}

// Agents says how much a run's agents have to do.
type Agents struct {
	Senders int
	// Heavy gives them a larger share of a busy node. With the usual one they would fall behind as pods start.
	Heavy bool
}

func (a Agents) requests(role agent.Role) corev1.ResourceList {
	milliCPU := 100
	if a.Heavy {
		milliCPU = max(milliCPU, 400/a.Senders)
	}
	if role == agent.Watcher {
		milliCPU = milliCPU * 3 / 10
	}
	return corev1.ResourceList{
		corev1.ResourceCPU: *resource.NewMilliQuantity(int64(milliCPU), resource.DecimalSI), corev1.ResourceMemory: resource.MustParse("32Mi"),
	}
}

// StartAgent runs an agent on a node, and connects to it. It ends soon after ctx does.
func (n *Namespace) StartAgent(ctx context.Context, all Agents, role agent.Role, image, node string, now func() time.Duration) (*Agent, error) {
	// In the user's own cluster nothing says that there is room for more.
	all.Heavy = all.Heavy && !n.foreign()
	return n.startAgentPod(ctx, all.pod(role, image, node), now)
}

// startAgentPod takes a pod that Agents.pod made, with whatever has been added to it.
func (n *Namespace) startAgentPod(ctx context.Context, pod *corev1.Pod, now func() time.Duration) (*Agent, error) {
	role := agent.Role(pod.Labels[AgentLabel])
	pod, err := n.runUntil(ctx, pod, running)
	if err != nil {
		return nil, err
	}
	ip, err := netip.ParseAddr(pod.Status.PodIP)
	if err != nil {
		return nil, err
	}
	link, err := agent.Connect(ctx, n.attacher(pod.Name), now)
	// An API server that is shutting down takes no new connection, though it answers on those that it has.
	if err != nil && !errors.Is(err, agent.ErrEnded) && n.awaitAPIServer(ctx) == nil {
		link, err = agent.Connect(ctx, n.attacher(pod.Name), now)
	}
	if err != nil {
		return nil, fmt.Errorf("reaching lastcall's %s: %w", role, err)
	}
	return &Agent{Link: link, Role: role, Pod: pod.Name, Node: pod.Spec.NodeName, IP: ip}, nil
}

func (a Agents) pod(role agent.Role, image, node string) *corev1.Pod {
	const nobody = 65534
	security := &corev1.SecurityContext{
		RunAsUser: new(int64(nobody)), RunAsNonRoot: new(true),
		AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if role == agent.Watcher {
		security.RunAsUser, security.RunAsNonRoot = new(int64(0)), nil
		security.Capabilities.Add = []corev1.Capability{"NET_ADMIN"}
	}
	return &corev1.Pod{
		GenerateName: "lastcall-" + string(role) + "-",
		Labels:       map[string]string{ManagedBy: manager, AgentLabel: string(role)},
		Spec: corev1.PodSpec{
			NodeName: node, HostNetwork: role == agent.Watcher, RestartPolicy: corev1.RestartPolicyNever,
			AutomountServiceAccountToken: new(false), EnableServiceLinks: new(false),
			TerminationGracePeriodSeconds: new(int64(1)),
			Containers: []corev1.Container{{
				Name: agentContainer, Image: image, Args: []string{string(role)}, ImagePullPolicy: corev1.PullIfNotPresent,
				Stdin: true, SecurityContext: security,
				TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
				Resources:                corev1.ResourceRequirements{Requests: a.requests(role)},
			}},
		},
	}
}
