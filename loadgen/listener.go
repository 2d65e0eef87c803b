package loadgen

import (
	"errors"
	"syscall"
	"time"

	"lastcall/loadgen/tcp"
	"lastcall/timeline"
)

const (
	// A listener is checked often enough that a gap of 20 ms is seen with time left to prove it.
	denseInterval  = 7 * time.Millisecond
	sparseInterval = 40 * time.Millisecond
	// So many backends that are starting or stopping, and so many others, are checked that often. More share that rate.
	mostChanging, mostSteady = 20, 4

	// A burst has this many probes for each backend, so the chance that none reaches a given one is e^-8.
	burstPerBackend = 8
	maxBurst        = 400
	maxBursts       = 3
)

// watchListener dials the backend itself, to time its listener. When that closes while the route may
// still lead there, bursts along the route find out whether it does.
func (l *Load) watchListener(b *backend) {
	var (
		listening bool
		// looked is when the last check that got an answer began.
		looked, closedAt = l.now(), time.Duration(0)
		bursts           = maxBursts
	)
	for going := b.ctx.Err() == nil; going; going = l.awaitCheck(b, listening || bursts < maxBursts) {
		began := l.now()
		err := tcp.Dial{To: b.address, Deadline: time.Now().Add(200 * time.Millisecond), HalfOpen: true}.Knock(b.ctx)
		if err != nil && !errors.Is(err, syscall.ECONNREFUSED) {
			continue // silence may be a full backlog, or a network that is gone
		}
		if open := err == nil; open != listening {
			listening = open
			event := timeline.Event{At: l.now(), Kind: timeline.Listening, Source: timeline.FromProbe, Pod: b.name}
			event.Within, bursts = event.At-looked, maxBursts
			if !open {
				event.Kind, closedAt, bursts = timeline.ListenerClosed, looked, 0
			}
			if !l.plan.Second {
				l.emit(timeline.Record{Event: &event})
			}
		}
		looked = began
		if bursts < maxBursts {
			bursts++
			l.burst(b, closedAt)
		}
	}
}

// awaitCheck waits for b's next check, which is at once if b is told to stop. It reports whether b is still there.
func (l *Load) awaitCheck(b *backend, dense bool) bool {
	interval := sparseInterval
	if dense && l.armed.Load() {
		interval = denseInterval
	}
	l.mu.Lock()
	most := mostChanging
	if b.steady() {
		most = mostSteady
	}
	alike := len(l.fitting(func(other *backend, _ time.Duration) bool { return other.steady() == b.steady() }))
	l.mu.Unlock()
	select {
	case <-time.After(interval * time.Duration(max(most, alike)) / time.Duration(most)):
	case <-b.toldToStop:
	case <-b.ctx.Done():
	}
	return b.ctx.Err() == nil
}

func (l *Load) burst(b *backend, closedAt time.Duration) {
	now := l.now()
	l.mu.Lock()
	needed := l.armed.Load() && !l.route.blind && l.routes(b, now) && b.refusedAt < closedAt
	l.mu.Unlock()
	if needed {
		for range min(maxBurst, burstPerBackend*l.count(l.routes)) {
			l.run(func() { l.probe(now) })
		}
	}
}
