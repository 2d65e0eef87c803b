//go:build e2e

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"lastcall/fixtures"
)

func TestServicesThatCannotBeTested(t *testing.T) {
	for name, c := range map[string]struct {
		replace, flags []string
		says           string
	}{
		"missing image": {replace: []string{"lastcall-fixture:latest", "localhost:1/absent:1"}, says: "cannot get its image localhost:1/absent:1"},
		"wrong port":    {replace: []string{"targetPort: 8080", "targetPort: 8081"}, says: "no connections on port 8081"},
		"404":           {flags: []string{"--long", "/nowhere"}, says: "GET /nowhere, answers 404"},
		"fails at rest": {
			replace: []string{"          env:", "          args: [-fault, errors]\n          env:"},
			flags:   []string{"--deploy-timeout", "1m"}, says: "keeps failing",
		},
		"crashes":      {replace: []string{"          env:", "          args: [-fault, crash]\n          env:"}, says: "keeps exiting"},
		"invalid spec": {replace: []string{"periodSeconds: 1", "periodSeconds: -1"}, says: "periodSeconds"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			outcome := must(shared.Run(t.Context(), t.TempDir(), append(c.flags, "-f", manifest(t, "healthy", c.replace...))...))
			checkRefused(t, outcome, c.says)
			checkNothingLeft(t, outcome.Output)
		})
	}
}

func checkRefused(t *testing.T, outcome fixtures.Outcome, says string) {
	t.Helper()
	if outcome.Status != 2 && outcome.Status != 3 || !strings.Contains(outcome.Output, says) {
		t.Errorf("got status %d, want 2 or 3 and %q in:\n%s", outcome.Status, says, outcome.Output)
	}
}

func TestBadManifestWritesNothing(t *testing.T) {
	dir := t.TempDir()
	checkRefused(t, must(shared.Run(t.Context(), dir, "-f", manifest(t, "healthy", "replicas:", "replicass:"))), "replicass")
	if files := must(os.ReadDir(dir)); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestNoEngine(t *testing.T) {
	path := manifest(t, "healthy")
	t.Setenv("PATH", t.TempDir())
	checkRefused(t, must(shared.Run(t.Context(), t.TempDir(), "-f", path)), "no container engine")
}

func TestClusterMadeByTheRunIsDeleted(t *testing.T) {
	home := t.TempDir()
	t.Setenv("KUBECONFIG", home+"/config")
	own := fixtures.Cluster{Program: shared.Program, Name: "lastcall-test-own"}
	outcome := must(own.Run(t.Context(), t.TempDir(), "-f", manifest(t, "healthy", "replicas: 3", "replicas: 1")))
	if outcome.Status != 0 {
		t.Errorf("got status %d:\n%s", outcome.Status, outcome.Output)
	}
	if slices.Contains(must(provider().List()), own.Name) {
		t.Error("the cluster is left")
	}
	if files := must(os.ReadDir(home)); len(files) > 0 {
		t.Errorf("the user's kubeconfig was written: %v", files)
	}
}

// A node is now and then refused a new pod's Secret, for a moment. Here the test makes one come late.
func TestAPodThatStartsAtTheSecondAttempt(t *testing.T) {
	t.Parallel()
	run := launch(t, shared, "run", "-f", onePod(t, "healthy", "          env:", "          envFrom: [{secretRef: {name: late}}]\n          env:"))
	namespace := run.namespace()
	eventually(t, "the container to fail", func() bool {
		return strings.Contains(asAdmin(t, "", "-n", namespace, "get", "pods"), "CreateContainerConfigError")
	})
	asAdmin(t, "", "-n", namespace, "create", "secret", "generic", "late")
	run.ends(0, "PASS")
}
