//go:build e2e && policies

package e2e

import (
	"strings"
	"testing"

	"lastcall/cluster"
)

func TestWhereThePolicyIsEnforced(t *testing.T) {
	c := must(cluster.Open(t.Context(), cluster.Options{Name: shared.Name}, func(string) {}))
	must(c.SideLoad(t.Context(), []string{"lastcall-policies:latest"}, nil))
	asAdmin(t, "", "apply", "-f", "testdata/policies.yaml")
	defer func() {
		asAdmin(t, "", "delete", "--cascade=foreground", "-f", "testdata/policies.yaml")
		onEveryNode(t, "nft delete table inet kube-network-policies || true")
	}()
	onEveryNode(t, "for _ in $(seq 300); do grep -q . /proc/net/netfilter/nfnetlink_queue && exit; sleep 0.2; done; exit 1")
	// A kernel without nftables' queue statement refuses its own rules, so this one hands it the packets to judge.
	const toQueue = "POSTROUTING -s 10.244.0.0/16 -m conntrack --ctstate NEW ! --ctorigdstport 80 -j NFQUEUE --queue-num 100 --queue-bypass"
	onEveryNode(t, "iptables -w -t mangle -A "+toQueue)
	defer onEveryNode(t, "iptables -w -t mangle -D "+toQueue)
	shipAccounts(t)
	account := kubeconfigOf(t, "lastcall")

	app, reached := reachingOut(t)
	for way, output := range map[string]string{
		"--context": runAsGuest(t, account, "-f", app).Output,
		"--cluster": must(shared.Run(t.Context(), t.TempDir(), "-f", app)).Output,
	} {
		if t.Log(output); !strings.Contains(output, "Step 1") || strings.Contains(output, "does not enforce") {
			t.Errorf("the run with %s did not go ahead, or is wrong about the cluster", way)
		}
	}
	if n := reached.Load(); n > 0 {
		t.Errorf("the listener was reached %d times", n)
	}
	if outcome := runAsGuest(t, account, "-f", app, "--allow-egress"); reached.Load() == 0 {
		t.Errorf("the listener was not reached with --allow-egress:\n%s", outcome.Output)
	}
}
