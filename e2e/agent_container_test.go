//go:build e2e && (faults || scale)

package e2e

import (
	"slices"
	"strings"

	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/exec"
)

// agentContainer is one of a run's agents, as its node sees it.
type agentContainer struct {
	underway
	node nodes.Node
	id   string
}

// agent finds the last of the agents in a role.
func (u underway) agent(role string) agentContainer {
	pods, all := u.pods("lastcall-agent="+role), must(provider().ListNodes(shared.Name))
	pod := pods[len(pods)-1]
	_, id, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	return agentContainer{u, all[slices.IndexFunc(all, func(n nodes.Node) bool { return n.String() == pod.Spec.NodeName })], id}
}

// run gives a command on the node the container's id as its last argument.
func (a agentContainer) run(command ...string) string {
	said, err := exec.Output(a.node.Command(command[0], append(command[1:], a.id)...))
	if err != nil {
		a.Errorf("%v: %v: %s", command, err, said)
	}
	return string(said)
}
