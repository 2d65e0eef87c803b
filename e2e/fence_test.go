//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// reachingOut gives manifests whose pods dial a listener outside the cluster, from their first moment to their last.
func reachingOut(t *testing.T) (path string, reached *atomic.Int64) {
	listener, reached := listenOutside(t, "0"), new(atomic.Int64)
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			reached.Add(1)
			_ = c.Close()
		}
	}()
	dialler := fmt.Sprintf(`      containers:
        - name: dialler
          image: lastcall-fixture:latest
          args: [-listen, ":9090", -needs, "%s"]
          lifecycle: {preStop: {sleep: {seconds: 3}}}
`, listener.Addr())
	return manifest(t, "healthy", "replicas: 3", "replicas: 1", "      containers:\n", dialler), reached
}

// hasKindnet tells kind's standard node, which enforces NetworkPolicy, from the lab's.
func hasKindnet(t *testing.T) bool {
	_, err := client.AppsV1().DaemonSets(metav1.NamespaceSystem).Get(t.Context(), "kindnet", metav1.GetOptions{})
	return err == nil
}

func isFenced(t *testing.T, output string) bool {
	return strings.Contains(onEveryNode(t, "iptables -w -t mangle -S"), namespaceSaid.FindStringSubmatch(output)[1])
}

func TestPodsCannotReachOutOfKind(t *testing.T) {
	t.Parallel()
	app, reached := reachingOut(t)
	outcome := must(shared.Run(t.Context(), t.TempDir(), "-f", app))
	if outcome.Status > 1 && outcome.Verdict != "inconclusive" || !strings.Contains(outcome.Output, "Step 1") {
		t.Fatalf("got %s:\n%s", outcome, outcome.Output)
	}
	if said := strings.Contains(outcome.Output, "does not enforce NetworkPolicy"); said == hasKindnet(t) {
		t.Errorf("the run is wrong about the cluster:\n%s", outcome.Output)
	}
	if isFenced(t, outcome.Output) {
		t.Error("the fence is left")
	}
	time.Sleep(1500 * time.Millisecond) // for containers that outlive their pods
	if n := reached.Load(); n > 0 {
		t.Errorf("the listener was reached %d times", n)
	}
}

// It runs alone, as any other run would clear what is left.
func TestAKilledRunsFenceHoldsOnlyItsPods(t *testing.T) {
	app, leaked := reachingOut(t)
	killed := launch(t, shared, "run", "-f", app).await("Step 1").stop(syscall.SIGKILL)
	if !isFenced(t, killed) {
		t.Error("the fence fell with the run")
	}

	app, reached := reachingOut(t)
	outcome := must(shared.Run(t.Context(), t.TempDir(), "-f", app, "--allow-egress"))
	if reached.Load() == 0 || leaked.Load() > 0 {
		t.Errorf("%d connections with --allow-egress, and %d without:\n%s", reached.Load(), leaked.Load(), outcome.Output)
	}
	if isFenced(t, killed) {
		t.Errorf("the next run left the fence:\n%s", outcome.Output)
	}
}

func TestAContextMustEnforceThePolicy(t *testing.T) {
	t.Parallel()
	shipAccounts(t)
	app, reached := reachingOut(t)
	outcome := runAsGuest(t, kubeconfigOf(t, "lastcall"), "-f", app)
	if !hasKindnet(t) {
		checkUntouched(t, outcome, "does not enforce NetworkPolicy")
		checkUntouched(t, outcome, "--allow-egress")
	} else if !strings.Contains(outcome.Output, "Step 1") {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
	if n := reached.Load(); n > 0 {
		t.Errorf("the listener was reached %d times", n)
	}
}
