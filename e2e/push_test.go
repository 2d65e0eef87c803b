//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"lastcall/fixtures"
)

// privateRegistry is at one address on localhost for this machine and the nodes, since containerd speaks plain HTTP only to that.
// It refuses a node's first pull from the repository "busy".
func privateRegistry(t *testing.T) (host string, nodeFetches *atomic.Int64) {
	store, nodeFetches := registry.New(registry.Logger(log.New(io.Discard, "", 0))), new(atomic.Int64)
	var refused atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ci" || password != "open-sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if strings.HasPrefix(r.UserAgent(), "containerd") && strings.Contains(r.URL.Path, "/manifests/") {
			if strings.Contains(r.URL.Path, "/busy/") && !refused.Swap(true) {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			nodeFetches.Add(1)
		}
		store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	host = server.Listener.Addr().String()
	_, port, _ := net.SplitHostPort(host)
	outside := listenOutside(t, port)
	go func() { _ = server.Config.Serve(outside) }()
	forward := func(action string) {
		onEveryNode(t, fmt.Sprintf("iptables -w -t nat %[1]s OUTPUT -d 127.0.0.1 -p tcp --dport %[2]s -j DNAT --to-destination %[3]s && "+
			"iptables -w -t nat %[1]s POSTROUTING -s 127.0.0.1 -p tcp --dport %[2]s -j MASQUERADE", action, port, outside.Addr()))
	}
	forward("-A")
	t.Cleanup(func() { forward("-D") })

	dir := t.TempDir()
	must(0, os.WriteFile(filepath.Join(dir, "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"username": "ci", "password": "open-sesame"}}}`, host), 0o600))
	t.Setenv("DOCKER_CONFIG", dir)
	return host, nodeFetches
}

func TestPullingTheAgentIntoARestrictedNamespace(t *testing.T) {
	shipAccounts(t)
	host, fetches := privateRegistry(t)
	account := kubeconfigOf(t, "lastcall")
	common := []string{"-f", "testdata/live.yaml", "--long", slowly, "--allow-egress", "--namespace-label", restricted + "=restricted"}
	checkPulled := func(output string) {
		t.Helper()
		if fetches.Swap(0) == 0 || strings.Contains(output, "open-sesame") {
			t.Errorf("the node did not pull, or the password was printed:\n%s", output)
		}
		checkNothingLeft(t, output)
	}
	dir := t.TempDir()
	outcome := must(fixtures.Cluster{Program: shared.Program}.Run(t.Context(), dir,
		throughContext(account, append(common, "--agent-pull-login", "--agent-registry", host+"/each-run")...)...))
	checkLacksTracking(t, outcome, dir)
	checkPulled(outcome.Output)

	pushed := must(exec.CommandContext(t.Context(), shared.Program, "cluster", "agent-image", "--push", host+"/busy").Output())
	noLogin := launchAsGuest(t, account, append(common, "--agent-image", host+"/private:1")...)
	// A first step shows that the agent runs.
	checkPulled(launchAsGuest(t, account, append(common, "--agent-pull-login", "--agent-image", strings.TrimSpace(string(pushed)))...).await("Step 1").stop(syscall.SIGINT))
	noLogin.ends(2, "sender cannot start")
}
