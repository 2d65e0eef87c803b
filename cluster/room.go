package cluster

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podresource "k8s.io/component-helpers/resource"

	"lastcall/agent"
	"lastcall/manifest"
)

// Room says what a kind cluster has for a run's pods, beside its agents. It is nil for the user's own cluster, where a pod
// that does not fit is a finding, or is given a new node.
func (c *Cluster) Room(ctx context.Context, agents Agents) (*manifest.Room, error) {
	if c.foreign() {
		return nil, nil
	}
	room := &manifest.Room{Free: corev1.ResourceList{}}
	add := func(amounts corev1.ResourceList, sign int64) {
		for name, amount := range amounts {
			sum, amount := room.Free[name], amount.DeepCopy()
			amount.Mul(sign)
			sum.Add(amount)
			room.Free[name] = sum
		}
	}
	for _, node := range c.Nodes {
		if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Effect != corev1.TaintEffectPreferNoSchedule }) {
			room.Tainted = true
			continue
		}
		room.Nodes = append(room.Nodes, node)
		add(node.Status.Allocatable, 1)
	}
	if len(room.Nodes) == 0 {
		return nil, nil
	}
	for _, role := range []agent.Role{agent.Sender, agent.Watcher} {
		add(agents.requests(role), -int64(agents.Senders))
	}
	pods, err := c.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"})
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		// Other runs are left out, so that the same manifests are always changed in the same way.
		if !strings.HasPrefix(pod.Namespace, namespacePrefix) && slices.ContainsFunc(room.Nodes, func(n corev1.Node) bool { return n.Name == pod.Spec.NodeName }) {
			add(podresource.PodRequests(&pod, podresource.PodResourcesOptions{}), -1)
		}
	}
	return room, c.listClasses(ctx, room)
}

func (c *Cluster) listClasses(ctx context.Context, room *manifest.Room) error {
	priorities, err := c.Client.SchedulingV1().PriorityClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, class := range priorities.Items {
		room.PriorityClasses = append(room.PriorityClasses, class.Name)
	}
	storage, err := c.Client.StorageV1().StorageClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, class := range storage.Items {
		room.StorageClasses = append(room.StorageClasses, class.Name)
	}
	return nil
}
