package observe

import (
	"context"
	"net/http"
	"time"

	"lastcall/timeline"
)

const (
	pulseInterval, pulseTimeout = 500 * time.Millisecond, 3 * time.Second
	// kube-proxy and the controllers back off while the API server is away, for longer the longer that
	// lasts: up to a minute, and twice over if their watches have expired by then.
	leastRecovery, recoveryFactor, mostRecovery = 5 * time.Second, 4, 2 * time.Minute
)

// Outage is a time in which the API server did not answer. Routes and rollouts stand still in it too.
type Outage struct {
	From, To time.Duration
}

// RecoveredAt is when the cluster can be trusted to keep time again.
func (u Outage) RecoveredAt() time.Duration {
	if u == (Outage{}) {
		return 0
	}
	return u.To + min(mostRecovery, leastRecovery+recoveryFactor*(u.To-u.From))
}

// LastOutage is zero if there has been none. It grows while it lasts.
func (o *Observer) LastOutage() Outage {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.outage
}

// takePulse finds what the watches cannot: a server that hangs, or that is shutting down, keeps them open.
func (o *Observer) takePulse() {
	for ; o.ctx.Err() == nil; o.pause(pulseInterval) {
		ctx, cancel := context.WithTimeout(o.ctx, pulseTimeout)
		asked, status := o.Now(), 0
		o.Client.CoreV1().RESTClient().Get().AbsPath("/version").Do(ctx).StatusCode(&status)
		if cancel(); status == 0 || status >= http.StatusInternalServerError {
			o.noteOutage(timeline.FromPods, asked)
		}
	}
}

// noteOutage takes word that the API server has been away from some time until now.
func (o *Observer) noteOutage(source timeline.Source, from time.Duration) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ctx.Err() != nil {
		return
	}
	if o.outage == (Outage{}) || from > o.outage.To+pulseTimeout {
		o.outage.From = from
		o.blind(source, from, "the cluster's API server stopped answering")
	}
	o.outage.To = o.Now()
}

// blind records when a gap began.
func (o *Observer) blind(source timeline.Source, from time.Duration, why string) {
	o.event(timeline.Event{At: from, Kind: timeline.Blind, Source: source, Text: why})
}

func (o *Observer) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-o.ctx.Done():
	}
}
