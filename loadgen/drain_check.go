package loadgen

import (
	"cmp"
	"context"
	"sync"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/timeline"
)

const (
	// defaultHoldTime outlasts a server that exits without draining, and fits in the 2 s that the kubelet
	// always leaves between the stop signal and SIGKILL.
	defaultHoldTime = 1200 * time.Millisecond
	// minHoldTime leaves room for the error in the stop signal's expected time.
	minHoldTime = 600 * time.Millisecond
	// holdLead is how long before the expected stop signal a partial request starts, so that the server has accepted it.
	holdLead = 250 * time.Millisecond
	// signalTolerance is how late a kubelet on a busy node may send the stop signal.
	signalTolerance = 2 * time.Second
	// exitAllowance is left before SIGKILL, for a server that accepts connections until it has none.
	exitAllowance = 3 * time.Second
	// maxHooklessBackends bounds the backends that have partial requests in flight all the time.
	maxHooklessBackends = 20
)

// drainChecker keeps requests in flight on each backend while it terminates. Partial requests overlap, so that
// one is in flight whenever the server stops: at the stop signal, in the preStop hook, or after a delay of its own.
type drainChecker struct {
	*drainClient
	holdTime time.Duration
	// interval is the time between the starts of two partial requests.
	interval time.Duration
	// controls is set once controlsDone is closed.
	controls     drainControls
	controlsDone chan struct{}
}

// newDrainChecker returns nil if the plan has no drain check.
func newDrainChecker(l *Load) (*drainChecker, error) {
	if l.plan.Drain == nil || l.plan.Drain.Skip || l.plan.Second {
		return nil, nil
	}
	client, err := newDrainClient(l)
	if client == nil || err != nil {
		return nil, err
	}
	holdTime := max(minHoldTime, cmp.Or(l.plan.Drain.LongDuration, defaultHoldTime))
	interval := max(min(holdTime, defaultHoldTime)/2, holdTime/4)
	return &drainChecker{drainClient: client, holdTime: holdTime, interval: interval, controlsDone: make(chan struct{})}, nil
}

func (d *drainChecker) start() {
	d.controls = d.runControls(d.holdTime)
	close(d.controlsDone)
}

// checkBackend returns when b takes no more requests.
func (d *drainChecker) checkBackend(b *backend) {
	select {
	case <-d.controlsDone:
	case <-b.ctx.Done():
		return
	}
	if !d.waitForDeletion(b) {
		return
	}
	l := d.load
	l.mu.Lock()
	signalAt := b.signalAt
	l.mu.Unlock()
	startBurst := sync.OnceFunc(func() {
		if d.controls.failures[timeline.Burst] == "" {
			l.tasks.Go(func() { d.sendBurst(b, func() bool { return d.shouldContinue(b) }, d.emit) })
		}
	})
	// The schedule has a start at holdLead before the expected signal.
	aligned := max(l.now(), signalAt-holdLead)
	for next := aligned - (aligned - l.now()).Truncate(d.interval); pause(b.ctx, next-l.now()); next += d.interval {
		if next > aligned && !d.shouldContinue(b) {
			return
		}
		if d.isDue(b, aligned-next) {
			if startBurst(); !d.startPartials(b) {
				return
			}
		}
	}
}

// waitForDeletion reports whether b was deleted before it was dropped. A backend with no preStop hook gets its
// stop signal before the load hears of the deletion, so it has partial requests in flight while it waits.
func (d *drainChecker) waitForDeletion(b *backend) bool {
	l := d.load
	for ticks := time.Tick(d.interval); ; {
		l.mu.Lock()
		isHookless := b.stopTiming.IsExact && b.stopTiming.Notice == 0
		isDue := isHookless && b.steady() && !d.hasFewWorkers() && len(l.backends) <= maxHooklessBackends
		l.mu.Unlock()
		if isDue && !l.plan.Drain.HasRealUsers {
			d.startPartials(b)
		}
		select {
		case <-b.deleted:
			return true
		case <-b.ctx.Done():
			return false
		case <-ticks:
		}
	}
}

// hasFewWorkers reports whether partial requests could keep a backend from serving the load. Load.mu is held.
func (d *drainChecker) hasFewWorkers() bool {
	return d.controls.hasFewWorkers || d.load.capacity > 0
}

// isDue reports whether requests should start on a deleted backend now, which is that much earlier than holdLead before its signal.
func (d *drainChecker) isDue(b *backend, earlyBy time.Duration) bool {
	l := d.load
	l.mu.Lock()
	defer l.mu.Unlock()
	isRouted := l.routes(b, l.now())
	if earlyBy > 0 {
		// A hook that does more than sleep can stop the server at any time. After a sleep, the signal comes
		// early only if the deletion was seen late.
		return !isRouted && (!b.stopTiming.IsExact || earlyBy <= d.interval && !d.hasFewWorkers())
	}
	// Connections that queue behind a partial request are reset when the listener closes.
	return !isRouted || !d.hasFewWorkers() || b.stopTiming.Notice > 0
}

// shouldContinue holds while the server may not have begun to stop, or still takes the load's requests.
func (d *drainChecker) shouldContinue(b *backend) bool {
	l := d.load
	l.mu.Lock()
	defer l.mu.Unlock()
	now, lastStart := l.now(), b.signalAt-b.stopTiming.Notice+b.stopTiming.Grace-exitAllowance
	if l.plan.Drain.LongDuration == 0 { // only a declared duration may show that the grace period is too short
		lastStart -= d.holdTime
	}
	if now > max(lastStart, b.signalAt+holdLead) {
		return false
	}
	return !b.stopTiming.IsExact || now < b.signalAt+signalTolerance || l.reachable(d.class)(b, now)
}

// startPartials starts a request of each usable partial method, and reports whether b accepted the connections.
func (d *drainChecker) startPartials(b *backend) bool {
	for _, method := range DrainMethods {
		if !method.IsPartial() || d.controls.failures[method] != "" {
			continue
		}
		conn, err := d.dial(b)
		if err != nil {
			return false
		}
		d.load.tasks.Go(func() {
			defer conn.close()
			ctx, cancel := context.WithTimeout(context.Background(), d.holdTime)
			defer cancel()
			record := conn.send(&protocol.Split{Method: method, Release: ctx.Done()}, d.holdTime)
			d.emit(record)
			// A server that has only half-closed the connection stays up until it is closed, which tells that from an exit.
			if record.Outcome == timeline.Closed {
				pause(b.ctx, record.Sent+d.holdTime-d.load.now())
			}
		})
	}
	return true
}

func (d *drainChecker) emit(record *timeline.Request) {
	d.load.emit(timeline.Record{Request: record})
}
