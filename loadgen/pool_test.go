package loadgen

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"lastcall/loadgen/protocol"
)

// counted is a session that is always usable, and counts how many like it are open.
type counted struct {
	protocol.Session
	open *int
}

func (counted) Usable() bool { return true }
func (c counted) Close()     { *c.open-- }

func TestConnectionsOpenedForAStallAreLetGo(t *testing.T) {
	l, _ := idleService(t)
	var now time.Duration
	l.now = func() time.Duration { return now }
	b, c, open := &backend{ctx: t.Context(), pools: map[string][]pooled{}}, l.classes[0], 0
	for range 2 * mostIdle {
		open++
		l.put(b, c, pooled{session: counted{open: &open}})
	}
	if open != mostIdle {
		t.Errorf("%d are open after the stall", open)
	}
	for ; now < 5*maxIdle; now += 5 * time.Millisecond {
		idle, ok := l.take(b, c, 0)
		if !ok {
			t.Fatalf("none is left after %s", now)
		}
		l.put(b, c, idle)
	}
	if open > keptWarm {
		t.Errorf("%d stay open", open)
	}
}

func TestNoBackendMissesItsTurnAsOthersComeAndGo(t *testing.T) {
	const stayers, mostOthers = 50, 5
	l, _ := idleService(t)
	c, random := l.classes[0], rand.New(rand.NewPCG(1, 2))
	all, last := make([]*backend, stayers+mostOthers), map[*backend]int{}
	for i := range all {
		all[i] = &backend{listed: true, lastTurn: make([]int, len(l.classes))}
	}
	for turn := range 5000 {
		if turn%20 == 0 {
			l.backends = slices.Clone(all[:stayers+random.IntN(mostOthers)])
			random.Shuffle(len(l.backends), reflect.Swapper(l.backends))
		}
		last[l.nextInTurn(c)] = turn
		for _, b := range all[:stayers] {
			if waited := turn - last[b]; waited > len(all) {
				t.Fatalf("a backend has waited %d turns", waited)
			}
		}
	}
	l.backends = nil
}
