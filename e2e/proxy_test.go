//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lastcall/fixtures"
)

// throughProxy runs the healthy case behind nginx, with some text of nginx's manifests replaced.
func throughProxy(t *testing.T, old, replacement string, args ...string) fixtures.Outcome {
	t.Helper()
	dir := t.TempDir()
	proxy := filepath.Join(dir, "proxy.yaml")
	if err := os.WriteFile(proxy, []byte(strings.Replace(fixtures.Proxy, old, replacement, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	app := manifest(t, "healthy", "replicas: 3", "replicas: 2")
	return must(shared.Run(t.Context(), dir, append([]string{"-f", app, "-f", proxy, "--url", "http://proxy"}, args...)...))
}

func TestHealthyBehindAProxy(t *testing.T) {
	if outcome := throughProxy(t, "", "", "--long", "/slow?ms=1000"); outcome.Status != 0 {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
}

func TestAProxysErrorsNameThePod(t *testing.T) {
	t.Parallel()
	outcome := throughProxy(t, "app:80", "pods:8080")
	if lost := outcome.Requests; outcome.String() != "fail: stale-route" || !strings.Contains(outcome.Findings[0].Evidence, "status 50") ||
		100*lost.LostWithPod < 95*lost.Lost {
		t.Errorf("got %s and %+v:\n%s", outcome, lost, outcome.Output)
	}
}

func TestAProxyThatReachesNoPodCannotPass(t *testing.T) {
	t.Parallel()
	outcome := throughProxy(t, "proxy_pass http://$UPSTREAM;", "return 200;", "--deploy-timeout", "1m")
	if outcome.Status != 2 || !strings.Contains(outcome.Output, "no connection to a pod") {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
}
