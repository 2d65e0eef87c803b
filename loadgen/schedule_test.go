package loadgen

import (
	"context"
	"testing"
	"time"
)

func TestAScheduleCatchesUpByDegreesAndSkipsNothing(t *testing.T) {
	const gap, stall, total = 200 * time.Microsecond, 200 * time.Millisecond, 1500
	began := time.Now()
	l := &Load{now: func() time.Duration { return time.Since(began) }}
	l.ctx, l.cancel = context.WithCancel(t.Context())
	var due, sent []time.Duration
	l.pace(func() float64 { return float64(time.Second / gap) }, skipNone, func(at time.Duration) {
		due, sent = append(due, at), append(sent, l.now())
		switch len(due) {
		case 1:
			time.Sleep(stall)
		case total:
			l.cancel()
		}
	})
	for i := range due {
		if due[i] != due[0]+time.Duration(i)*gap || sent[i] < due[i] {
			t.Fatalf("request %d was due at %s and sent at %s", i, due[i], sent[i])
		}
	}
	if took := sent[stall/gap] - sent[1]; took < 10*tick {
		t.Errorf("the backlog left within %s", took)
	}
}

func TestProbesGoOnFromThePresentAfterAStall(t *testing.T) {
	const stall = time.Minute
	var now time.Duration
	l := &Load{now: func() time.Duration { return now }}
	l.ctx, l.cancel = context.WithCancel(t.Context())
	var due []time.Duration
	l.pace(func() float64 { return maxProbeRate }, probeBacklog, func(at time.Duration) {
		if now, due = stall, append(due, at); len(due) > 1 {
			l.cancel()
		}
	})
	if due[1] != stall-probeBacklog {
		t.Errorf("the first probe after the stall was due at %s", due[1])
	}
}
