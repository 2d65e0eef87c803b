//go:build e2e

package e2e

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestThreeSendersMakeOneRecording(t *testing.T) {
	app, checkCounts := loggingApp(t)
	run := runMeddling(t, nil, "-f", app, "--senders", "3", "--long", "/slow?ms=500")
	if run.Verdict != "pass" {
		t.Errorf("got %s:\n%s", run.Outcome, run.Output)
	}
	checkCounts(run)
	checkSpread(t, run, 3)
}

// checkSpread wants each sender to have been at work, on a node of its own as far as there are any.
func checkSpread(t *testing.T, run finished, senders int) {
	t.Helper()
	nodes, sampled := map[string]bool{}, map[int]bool{}
	for _, sender := range run.Setup.Senders {
		t.Logf("a sender on %s: offset %s, within %s", sender.Node, sender.Offset, sender.Within)
		if nodes[sender.Node] = true; sender.Within <= 0 || sender.Within > time.Second {
			t.Fail()
		}
	}
	for _, sample := range run.Samples {
		sampled[sample.Sender] = true
	}
	all := must(client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})).Items
	if len(run.Setup.Senders) != senders || len(sampled) != senders || len(nodes) != min(senders, len(all)) {
		t.Errorf("%d senders on %d of %d nodes, with samples from %d", len(run.Setup.Senders), len(nodes), len(all), len(sampled))
	}
}
