package cluster

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestSendersSpreadOverNodesThatAreNotDrained(t *testing.T) {
	var nodes []corev1.Node
	for _, name := range []string{"w1", "control", "w2"} {
		var node corev1.Node
		node.Name, node.Status.NodeInfo.OperatingSystem = name, "linux"
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		if name == "control" {
			node.Labels, node.Spec.Taints = map[string]string{"node-role.kubernetes.io/control-plane": ""}, []corev1.Taint{{}}
		}
		nodes = append(nodes, node)
	}
	kind := &Cluster{Nodes: nodes, kind: &kindCluster{}}
	allowing := func(allowed ...string) *Cluster {
		return &Cluster{Nodes: nodes, options: Options{Context: "theirs", Allow: allowed}}
	}
	for i, c := range []struct {
		cluster *Cluster
		drains  []string
		want    string
	}{
		{kind, nil, "[control w1 w2]"},
		{kind, []string{"w1"}, "[control w2 control]"},
		{kind, []string{""}, "[control control control]"},
		{allowing(), nil, "[w1 w2 w1]"},
		{allowing("node/w1"), []string{""}, "[w2 w2 w2]"},
		{allowing("node/w1", "node/w2"), []string{""}, "needs a node that is not drained"},
	} {
		if got := fmt.Sprint(c.cluster.SenderNodes(3, c.drains)); !strings.Contains(got, c.want) {
			t.Errorf("case %d: want %q, got %q", i, c.want, got)
		}
	}
}
