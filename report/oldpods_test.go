package report

import (
	"slices"
	"testing"

	"lastcall/diagnose"
)

func TestOldPodsShowsTheWorstAndItsStep(t *testing.T) {
	table := oldPods(&diagnose.Result{
		Steps: []diagnose.Step{{Number: 1, StartMs: 1000}, {Number: 2, StartMs: 5000}},
		Pods: []diagnose.Pod{
			{Name: "clean", Role: "old", DeletedMs: new(1100.0)},
			{Name: "fresh", Role: "new"},
			{
				Name: "lossy", Role: "old", Requests: diagnose.Counts{Lost: 9},
				DeletedMs: new(5250.0), SignalMs: new(7250.0), SignalInferred: true, ExitMs: new(8250.0), ExitCode: new(0),
			},
		},
	}, 1)
	want := []string{"lossy", "0.25 s in step 2", "~+2.00", "-", "-", "+3.00 (0)", "9"}
	if len(table.Rows) != 1 || !slices.Equal(table.Rows[0], want) || table.More != 1 {
		t.Errorf("got %q and %d more, want %q and 1 more", table.Rows, table.More, want)
	}
}

func TestOldPodsShowsWhenARegistryDroppedThem(t *testing.T) {
	table := oldPods(&diagnose.Result{Pods: []diagnose.Pod{
		{Role: "old", RegisteredMs: new(1.0), DeletedMs: new(1000.0), DeregisteredMs: new(3500.0)},
		{Role: "old", RegisteredMs: new(1.0), DeletedMs: new(2000.0)},
	}}, 2)
	if at := slices.Index(table.Header, "Deregistered"); at < 0 || table.Rows[0][at] != "+2.50" || table.Rows[1][at] != "-" {
		t.Errorf("got %q and %q", table.Header, table.Rows)
	}
}
