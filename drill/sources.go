package drill

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"lastcall/agent"
	"lastcall/loadgen"
	"lastcall/timeline"
)

// silenceLimit is how long a sender may report nothing before it counts as lost. A broken link says so sooner.
const silenceLimit = agent.ResumeWithin + 20*time.Second

// source is what traffic keeps apart for each sender.
type source struct {
	timeline.Sender
	heardAt time.Time
	// at is the time of its last report, and flights what was running then.
	at      time.Duration
	flights []loadgen.Flight
	// servedAt is when each class was last served.
	servedAt map[int]time.Duration
	// reachedAt is when the route first led it to a pod.
	reachedAt time.Duration
}

// advance moves the traffic's time to that of the sender that is furthest behind. t.mu is held.
func (t *traffic) advance() {
	t.at, t.flights = t.sources[0].at, nil
	for _, s := range t.sources {
		t.at, t.flights = min(t.at, s.at), append(t.flights, s.flights...)
	}
}

// unserved names a sender that has had no short request of some class served since a time, or gives "". t.mu is held.
func (t *traffic) unserved(since time.Duration) string {
	for _, s := range t.sources {
		if s.reachedAt == 0 {
			return fmt.Sprintf("the sender on the node %s has not reached a pod along the route", s.Node)
		}
		for i, class := range t.classes {
			if !class.Long && !class.Stream && s.servedAt[i] <= since {
				return fmt.Sprintf("the sender on the node %s has had no %s request served", s.Node, class.Name)
			}
		}
	}
	return ""
}

// reachedByAll is when the route first worked for the last sender. Its node may have had no route until then,
// and its dials of that time fail only later. t.mu is held.
func (t *traffic) reachedByAll() (at time.Duration) {
	for _, s := range t.sources {
		at = max(at, s.reachedAt)
	}
	return at
}

// end takes the last word on a sender.
func (t *traffic) end(sender int, within time.Duration, err error) {
	t.fail(err)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sources[sender].Within = max(t.sources[sender].Within, within)
}

func (t *traffic) clocks() (senders []timeline.Sender) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.sources {
		senders = append(senders, s.Sender)
	}
	return senders
}

// fail keeps the first error that is not nil.
func (t *traffic) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = cmp.Or(t.err, err)
}

// failure is nil until the load has begun.
func (t *traffic) failure() error {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err == nil && slices.ContainsFunc(t.sources, func(s *source) bool { return time.Since(s.heardAt) > silenceLimit }) {
		t.err = fmt.Errorf("lastcall's sender has been silent for %s", silenceLimit)
	}
	return t.err
}
