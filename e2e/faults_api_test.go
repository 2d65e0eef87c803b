//go:build e2e && faults

package e2e

import (
	"strings"
	"syscall"
	"testing"

	kindexec "sigs.k8s.io/kind/pkg/exec"

	"lastcall/fixtures"
)

const nodeKubectl = "kubectl --kubeconfig /etc/kubernetes/admin.conf "

func onControlPlane(k fixtures.Cluster, script string) string {
	return string(must(kindexec.Output(must(provider().ListInternalNodes(k.Name))[0].Command("sh", "-c", script))))
}

// stopAPIServer gives it some seconds to stop. The kubelet starts it again, and the watches have expired by then.
func stopAPIServer(k fixtures.Cluster, seconds string) {
	onControlPlane(k, "crictl stop --timeout "+seconds+" $(crictl ps --quiet --name kube-apiserver)")
}

// These share a cluster that is not the other tests'.
func TestFaultsOfTheControlPlane(t *testing.T) {
	own, app := ownCluster(t), onePod(t, "healthy")
	must(own.Up(t.Context()))

	t.Run("interrupt while an image is loaded", func(t *testing.T) {
		launch(t, own, "run", "-f", manifest(t, "node-healthy")).await(starting).interrupt(syscall.SIGINT, "result.json")
	})
	t.Run("restart while a pod stops", func(t *testing.T) {
		run := launch(t, own, "run", "-f", app).await("Step 1")
		onControlPlane(own, "until "+nodeKubectl+"get pods --namespace "+run.namespace()+" | grep Terminating || [ $((i+=1)) = 600 ]; do sleep 0.1; done")
		stopAPIServer(own, "0")
		run.ends(3, "API server stopped answering")
	})
	t.Run("restart while deploying", func(t *testing.T) {
		run := launch(t, own, "run", "-f", app).await("Deploying")
		stopAPIServer(own, "5")
		run.await("API server stopped answering").ends(0, "PASS")
	})
	if left := onControlPlane(own, nodeKubectl+"get namespaces"); strings.Contains(left, "lastcall-") {
		t.Errorf("a namespace is left:\n%s", left)
	}
}
