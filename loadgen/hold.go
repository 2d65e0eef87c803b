package loadgen

import (
	"time"

	"lastcall/timeline"
)

const (
	// heldStreams is how many a backend has, unless the class says how many are open in all.
	heldStreams = 2
	// streamBatch is how many streams may wait for a connection, over all backends. It is somewhat
	// more than the probes of one steerInterval.
	streamBatch = 30
)

// holding is one class's held streams on one backend. Load.mu guards it.
type holding struct {
	*class
	backend          *backend
	running, waiting int
	// briefAt is when a stream last ended as soon as it had begun.
	startedAt, briefAt time.Duration
}

// holdStreams keeps a class's streams open on one backend, for as long as it takes them.
func (l *Load) holdStreams(c *class, b *backend) {
	h := &holding{class: c, backend: b}
	for pause(b.ctx, steerInterval) {
		l.mu.Lock()
		due, crowd := l.streamsDue(h)
		h.waiting += due
		l.mu.Unlock()
		for range due {
			l.tasks.Go(func() { l.holdStream(h, crowd) })
		}
	}
}

// streamsDue says how many streams to open now, and whether they come by the batch.
func (l *Load) streamsDue(h *holding) (due int, crowd bool) {
	now := l.now()
	if !l.routes(h.backend, now) {
		return 0, false
	}
	wanted := heldStreams
	if h.Open > 0 {
		width := max(1, len(l.fitting(l.routes)))
		share := func(n int) int { return (n + width - 1) / width }
		wanted = share(h.Open)
		// A server that turns streams away gets no storm of them. Backends that are no longer routed
		// keep theirs, so twice the number is the most that a rollout needs.
		if turnedAway := h.briefAt > 0 && now-h.briefAt < 2*firstGap; h.running > 0 && !turnedAway && h.held < 2*h.Open {
			return max(0, min(wanted-h.running, share(streamBatch))-h.waiting), true
		}
	}
	if h.waiting == 0 && h.running < wanted && now-h.startedAt >= firstGap {
		return 1, false
	}
	return 0, false
}

func (l *Load) holdStream(h *holding, crowd bool) {
	if crowd {
		l.crowd.Add(1)
	}
	over, ok := l.route.reach(h.backend)
	if crowd {
		l.crowd.Add(-1)
	}
	began := l.now()
	l.mu.Lock()
	h.waiting--
	if ok {
		h.running, h.held, h.startedAt = h.running+1, h.held+1, began
	}
	l.mu.Unlock()
	if !ok {
		return
	}
	l.send(h.class, timeline.KeptAlive, began, over)
	l.mu.Lock()
	defer l.mu.Unlock()
	h.running, h.held = h.running-1, h.held-1
	if now := l.now(); now-began < firstGap {
		h.briefAt = now
	}
}
