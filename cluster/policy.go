package cluster

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"lastcall/agent"
	"lastcall/agent/canary"
)

// ErrUnfenced marks an error that says that the egress policy cannot be relied on.
var ErrUnfenced = errors.New("the egress fence is not proved")

var (
	beaconSelector = metav1.LabelSelector{MatchLabels: map[string]string{AgentLabel: canary.Beacon}}

	// egressPolicy lets pods, but for the senders and watchers, reach only each other and DNS. The beacon stands for all that it forbids.
	egressPolicy = networkingv1.NetworkPolicySpec{
		PodSelector: *allBut(string(agent.Sender), string(agent.Watcher)),
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
		Egress: []networkingv1.NetworkPolicyEgressRule{
			{To: []networkingv1.NetworkPolicyPeer{{PodSelector: allBut(canary.Beacon)}}},
			{Ports: []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt32(53))}, {Port: new(intstr.FromInt32(53)), Protocol: new(corev1.ProtocolUDP)}}},
			{
				To:    []networkingv1.NetworkPolicyPeer{{PodSelector: &beaconSelector}},
				Ports: []networkingv1.NetworkPolicyPort{{Port: new(intstr.FromInt32(canary.OpenPort))}},
			},
		},
	}

	// beaconPolicy keeps another policy's ingress rules from passing for the fence.
	beaconPolicy = networkingv1.NetworkPolicySpec{
		PodSelector: beaconSelector,
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{{}},
	}
)

func allBut(roles ...string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: AgentLabel, Operator: metav1.LabelSelectorOpNotIn, Values: roles}}}
}

func (n *Namespace) createPolicy(ctx context.Context, name string, spec networkingv1.NetworkPolicySpec) error {
	policy := &networkingv1.NetworkPolicy{Name: name, Spec: spec}
	_, err := n.Client.NetworkingV1().NetworkPolicies(n.Name).Create(ctx, policy, metav1.CreateOptions{})
	return err
}

// ProvePolicy shows with a canary that the cluster enforces the namespace's egress policy. Where it does so only
// some time after a pod starts, gate has an init container that waits for that, and what it needs to be pulled.
func (n *Namespace) ProvePolicy(ctx context.Context, image string) (gate *corev1.PodSpec, err error) {
	if err := n.createPolicy(ctx, "lastcall-beacon", beaconPolicy); err != nil {
		return nil, err
	}
	beacon, err := n.runUntil(ctx, n.canaryPod(image, canary.Beacon), running)
	if err != nil {
		return nil, err
	}
	pod := n.canaryPod(image, canary.Canary, beacon.Status.PodIP)
	if pod, err = n.runUntil(ctx, pod, func(pod *corev1.Pod) bool { return exitOf(pod, agentContainer) != nil }); err != nil {
		return nil, err
	}
	switch canary.Finding(exitOf(pod, agentContainer).ExitCode) {
	case canary.Holds:
		return nil, nil
	case canary.Late:
		gate = &n.canaryPod(image, canary.Gate, beacon.Status.PodIP).Spec
		gate.Containers[0].Name, gate.ImagePullSecrets = "lastcall-fence", n.pullSecrets()
		n.gate = gate.Containers
		return gate, nil
	case canary.Open:
		return nil, fmt.Errorf("%w: the cluster does not enforce NetworkPolicy, for a canary pod reached a port that the policy forbids", ErrUnfenced)
	case canary.Unreachable:
		return nil, fmt.Errorf("%w: a canary pod did not reach even a port that the NetworkPolicy allows", ErrUnfenced)
	}
	return nil, fmt.Errorf("lastcall's canary failed (is its image from this version of lastcall?): %s", cannotRun(pod))
}

func (n *Namespace) canaryPod(image string, args ...string) *corev1.Pod {
	pod := Agents{}.pod(agent.Role(args[0]), image, n.firstAgentNode().Name)
	container := &pod.Spec.Containers[0]
	container.Args, container.Stdin, container.Resources = args, false, corev1.ResourceRequirements{}
	return pod
}
