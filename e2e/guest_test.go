//go:build e2e

package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lastcall/deploy"
	"lastcall/fixtures"
)

func adminKubeconfig(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "config")
	must(0, os.WriteFile(path, []byte(kubeconfig), 0o600))
	return path
}

// asAdmin runs kubectl.
func asAdmin(t *testing.T, input string, args ...string) string {
	t.Helper()
	command := exec.Command("kubectl", append([]string{"--kubeconfig", adminKubeconfig(t)}, args...)...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("kubectl %v: %v: %s", args, err, output)
	}
	return string(output)
}

// shipAccounts leaves them in the cluster, as tests share them.
func shipAccounts(t *testing.T) {
	asAdmin(t, deploy.RBAC+"---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: nobody, namespace: lastcall}}", "apply", "--server-side", "--force-conflicts", "-f", "-")
}

func throughContext(config string, args ...string) []string {
	return slices.Concat(args, []string{"--context", "kind-" + shared.Name, "--kubeconfig", config})
}

func runAsGuest(t *testing.T, config string, args ...string) fixtures.Outcome {
	return must(fixtures.Cluster{Program: shared.Program}.Run(t.Context(), t.TempDir(), throughContext(config, args...)...))
}

func launchAsGuest(t *testing.T, config string, args ...string) running {
	return launch(t, fixtures.Cluster{Program: shared.Program}, "run", throughContext(config, args...)...)
}

// onEveryNode runs a shell script.
func onEveryNode(t *testing.T, script string) string {
	t.Helper()
	var output strings.Builder
	for _, node := range must(provider().ListInternalNodes(shared.Name)) {
		if err := node.Command("sh", "-c", script).SetStdout(&output).Run(); err != nil {
			t.Fatalf("%s: %v", node, err)
		}
	}
	return output.String()
}

// listenOutside listens on this machine's address in the nodes' network.
func listenOutside(t *testing.T, port string) net.Listener {
	gateway := strings.Fields(onEveryNode(t, "ip -4 route show default"))[2]
	listener := must(net.Listen("tcp", net.JoinHostPort(gateway, port)))
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func checkUntouched(t *testing.T, outcome fixtures.Outcome, want string) {
	t.Helper()
	if outcome.Status != 2 || !strings.Contains(outcome.Output, want) || strings.Contains(outcome.Output, "Deploying") || strings.Contains(outcome.Output, "Attaching") {
		t.Errorf("want a refusal with %q, got status %d:\n%s", want, outcome.Status, outcome.Output)
	}
}
