//go:build e2e

package e2e

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"lastcall/fixtures"
)

func TestRepeatThroughANamedContext(t *testing.T) {
	dir, config := t.TempDir(), filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	outcome := must(fixtures.Cluster{Program: shared.Program}.Run(t.Context(), dir, "--repeat", "2", "--allow-egress",
		"--context", "kind-"+shared.Name, "--kubeconfig", config, "-f", manifest(t, "healthy", "replicas: 3", "replicas: 1")))
	if steps := strings.Count(read(dir, "result.json"), `"kind": "restart"`); outcome.Status != 0 || steps != 2 {
		t.Errorf("got status %d and %d steps:\n%s", outcome.Status, steps, outcome.Output)
	}
	if read(config) != kubeconfig {
		t.Error("the kubeconfig was changed")
	}
	checkNothingLeft(t, outcome.Output)
}

func TestRoutingLagOutlastsTheHook(t *testing.T) {
	t.Parallel()
	outcome := must(shared.Run(t.Context(), t.TempDir(), "--routing-lag", "5s", "-f", manifest(t, "healthy", "replicas: 3", "replicas: 1")))
	if outcome.String() != "fail: stale-route" || !strings.Contains(outcome.Findings[0].Fix, "wait 6 s") && !strings.Contains(outcome.Findings[0].Fix, "wait 7 s") {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
}

// The pod prints its password as it starts, and has it in its hook.
func TestSecretsReachNoOutput(t *testing.T) {
	t.Parallel()
	const password = "correct-horse-battery"
	dir, path := t.TempDir(), manifest(t, "node-no-handler",
		`["node","node.js","no-handler"]`, `[sh, -c, 'echo "connecting with $DB_PASSWORD"; exec node node.js no-handler $(DB_PASSWORD)']`,
		"          env:", "          env:\n            - {name: DB_PASSWORD, value: "+password+"}",
		"{sleep: {seconds: 3}}", "{exec: {command: [sh, -c, 'sleep 2 # "+password+"']}}",
		"replicas: 2", "replicas: 1", "terminationGracePeriodSeconds: 7", "terminationGracePeriodSeconds: 5")
	outcome := must(shared.Run(t.Context(), dir, "-f", path))
	if outcome.String() != "fail: signal-ignored" || !strings.Contains(outcome.Findings[0].Evidence, "PID 1 is `node") ||
		!strings.Contains(strings.Join(outcome.Findings[0].Logs, "\n"), "connecting with") {
		t.Fatalf("got %s, with %+v:\n%s", outcome, outcome.Findings, outcome.Output)
	}
	recording := must(zstd.NewReader(bytes.NewReader([]byte(read(dir, "recording.lastcall")))))
	defer recording.Close()
	outputs := map[string]string{"the terminal": outcome.Output, "the recording": string(must(io.ReadAll(recording)))}
	for _, file := range must(os.ReadDir(dir)) {
		outputs[file.Name()] = read(dir, file.Name())
	}
	for name, text := range outputs {
		if strings.Contains(text, password) {
			t.Errorf("the password is in %s", name)
		}
	}
}
