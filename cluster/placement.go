package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// SenderNodes gives a node for each sender, taking them in turn. It leaves out those that may be drained:
// drains has a node's name for each such step, or "" if the step is to choose.
func (c *Cluster) SenderNodes(senders int, drains []string) ([]string, error) {
	first := c.firstAgentNode()
	nodes := []corev1.Node{first}
	for _, node := range c.Nodes {
		if node.Name != first.Name && takesAgents(node) && node.Status.NodeInfo.Architecture == first.Status.NodeInfo.Architecture {
			nodes = append(nodes, node)
		}
	}
	nodes = slices.DeleteFunc(nodes, func(node corev1.Node) bool {
		chosen := slices.Contains(drains, "") && len(node.Spec.Taints) == 0 && c.Permit("node/"+node.Name) == nil
		return len(c.Nodes) > 1 && (chosen || slices.Contains(drains, node.Name))
	})
	if len(nodes) == 0 {
		return nil, fmt.Errorf("lastcall's sender needs a node that is not drained, and %s may be: name another as the drain step's node", first.Name)
	}
	names := make([]string, senders)
	for i := range names {
		names[i] = nodes[i%len(nodes)].Name
	}
	return names, nil
}

// firstAgentNode is on kind the control plane, and elsewhere a node that the run may not touch.
func (c *Cluster) firstAgentNode() corev1.Node {
	i := slices.IndexFunc(c.Nodes, func(node corev1.Node) bool {
		if c.kind != nil {
			_, controls := node.Labels["node-role.kubernetes.io/control-plane"]
			return controls
		}
		return takesAgents(node) && c.Permit("node/"+node.Name) != nil
	})
	return c.Nodes[max(0, i)]
}

func takesAgents(node corev1.Node) bool {
	return len(node.Spec.Taints) == 0 && !notReady(node) && node.Status.NodeInfo.OperatingSystem == "linux"
}
