package drill

import (
	"testing"

	"lastcall/diagnose"
	"lastcall/timeline"
)

func TestAFloodOfMarksIsCutOffAndSaysSo(t *testing.T) {
	tally := workTally{ledger: diagnose.NewLedger([]timeline.Work{{Way: timeline.ByCount}}), marks: maxMarks - 10}
	admitted := 0
	for range 1000 {
		if tally.admit(&timeline.Mark{Kind: timeline.WorkBegun, Log: 1}) {
			admitted++
		}
	}
	if admitted != 11 || !tally.ledger.Broken() || !tally.admit(&timeline.Mark{Kind: timeline.LogEnded, Log: 1}) {
		t.Errorf("%d were admitted, and broken is %v", admitted, tally.ledger.Broken())
	}
}
