//go:build e2e && faults

package e2e

import (
	"testing"

	"lastcall/fixtures"
)

func TestSeveralSendersGiveTheVerdictOfOne(t *testing.T) {
	for _, name := range []string{"endpoint-removal-race", "consul-healthy", "work-awaited"} {
		t.Run(name, func(t *testing.T) {
			c, _ := fixtures.Find(name)
			run := runMeddling(t, nil, must(c.Write(t.TempDir())), "--senders", "2")
			if run.Verdict != c.Verdict || !c.RightCause(run.Outcome) {
				t.Errorf("got %s:\n%s", run.Outcome, run.Output)
			}
			checkSpread(t, run, 2)
		})
	}
	t.Run("routing lag", func(t *testing.T) {
		run := runMeddling(t, nil, healthyWith(t, "routingLag: 5s\nsenders: 2"))
		if run.String() != "fail: stale-route" {
			t.Errorf("got %s:\n%s", run.Outcome, run.Output)
		}
	})
	t.Run("proxy", func(t *testing.T) {
		if outcome := throughProxy(t, "", "", "--senders", "2"); outcome.Status != 0 {
			t.Errorf("got %s:\n%s", outcome, outcome.Output)
		}
	})
}
