package drill

import (
	"cmp"
	"sync"
	"time"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/timeline"
)

// toolResults passes on a load tool's results, less the failures that come of its own start and stop.
type toolResults struct {
	// class is the index of the class that they make.
	class int

	mu sync.Mutex
	// The good answers came from servedFrom until servedUntil. lastSent is the latest start of a request.
	servedFrom, servedUntil, lastSent time.Duration
	// early is the last failure to connect from before the first good answer, and failure the first failure that counts.
	early, failure *timeline.Request
	// over is when the last step had ended, and interrupted when the tool was told to stop.
	over, interrupted time.Duration
	ended             bool
	// problem says why results are missing.
	problem string
}

func (t *toolResults) follow(collector *cluster.Agent, record func(timeline.Record)) {
	err := hear(collector, func(report agent.Report) {
		for _, r := range report.Requests {
			if t.admit(&r) {
				record(timeline.Record{Request: &r})
			}
		}
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended = true; err != nil {
		t.problem = err.Error()
	}
}

func (t *toolResults) admit(r *timeline.Request) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.Class = t.class
	switch {
	case r.Outcome == timeline.OK:
		t.servedFrom, t.servedUntil = cmp.Or(t.servedFrom, r.End), max(t.servedUntil, r.End)
	case !r.Connected && (t.servedFrom == 0 || r.Sent < t.servedFrom):
		// A new pod's network policies and DNS take a moment.
		t.early = new(*r)
		return false
	case t.interrupted != 0 && r.End >= t.interrupted && (r.Sent >= t.over || r.Outcome == timeline.Garbled):
		r.Outcome, r.Detail = timeline.Abandoned, "still running when the load tool was stopped"
	case r.Outcome != timeline.Abandoned && t.failure == nil:
		t.failure = new(*r)
	}
	t.lastSent = max(t.lastSent, r.Sent)
	return true
}
