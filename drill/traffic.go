package drill

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"lastcall/agent"
	"lastcall/diagnose"
	"lastcall/loadgen"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// traffic sums up the senders' records as they come, to tell when a drill may move on. The verdict
// does not rest on it.
type traffic struct {
	classes []scenarios.Class
	// proxied says that requests name no backend, and only the proxy's connections do.
	proxied bool
	// startedAt is when the load was started.
	startedAt time.Duration
	// ended is closed after the last report.
	ended chan struct{}

	mu      sync.Mutex
	err     error
	problem string
	sources []*source
	strain  strain
	// tried has each class and link that has been sent.
	tried map[[2]int]bool
	// at is the time up to which every sender has reported, and flights what was running by their last reports.
	at       time.Duration
	flights  []loadgen.Flight
	lanes    map[lane]*tally
	backends map[string]*span
	// longest is the longest that each class has taken to be served.
	longest      map[int]time.Duration
	sent, failed int
	countFrom    time.Duration
	// lastFailure is the latest by failedAt, and firstFailure the time of the earliest.
	lastFailure            timeline.Request
	firstFailure, failedAt time.Duration
	// relapsedAt is the last failure of something that had worked, and relapseGap the longest time between two.
	relapsedAt, relapseGap time.Duration

	// hasNamedProbe says that the pod behind some successful probe is known.
	hasNamedProbe  bool
	baselineStatus baselineStatus
	// capacities and drainControls are the first sender's.
	capacities    []timeline.Capacity
	drainControls []timeline.DrainControl
	// delayObservation is set during the control of the dependency delay.
	delayObservation *delayObservation
}

type lane struct {
	backend string
	class   int
	conn    timeline.Conn
}

type tally struct {
	// triedAt and servedAt are when the latest attempt, and the latest served one, ended.
	triedAt, servedAt time.Duration
	served            int
	// reused says that a connection was used again, or that the server announced it would not be.
	reused bool
}

// span is from when the route first led to a backend until the last attempt there ended.
type span struct {
	first, last time.Duration
}

func newTraffic(classes []scenarios.Class, senders []timeline.Sender, proxied bool) *traffic {
	t := &traffic{
		classes: classes, proxied: proxied, ended: make(chan struct{}),
		lanes: map[lane]*tally{}, backends: map[string]*span{}, longest: map[int]time.Duration{}, tried: map[[2]int]bool{},
	}
	for _, sender := range senders {
		t.sources = append(t.sources, &source{Sender: sender, heardAt: time.Now(), servedAt: map[int]time.Duration{}})
	}
	return t
}

func (t *traffic) add(sender int, report agent.Report) {
	t.mu.Lock()
	defer t.mu.Unlock()
	from := t.sources[sender]
	from.heardAt, t.problem = time.Now(), cmp.Or(report.Problem, t.problem)
	if report.At != 0 {
		from.at, from.flights = report.At, report.Flights
		t.advance()
	}
	for _, r := range report.Records {
		switch {
		case r.Probes != nil:
			t.touch(r.Probes.Backend, r.Probes.First, r.Probes.Last)
			from.reachedAt, t.hasNamedProbe = cmp.Or(from.reachedAt, r.Probes.First), t.hasNamedProbe || r.Probes.Backend != ""
		case r.Sample != nil && r.Sample.Busy > saturated:
			t.strain.saturatedAt = r.Sample.To
		case r.Capacity != nil && sender == 0:
			t.capacities = append(t.capacities, *r.Capacity)
		case r.DrainControl != nil:
			t.drainControls = append(t.drainControls, *r.DrainControl)
		}
	}
	for i := range report.Requests {
		if r := &report.Requests[i]; r.Outcome != timeline.Abandoned && r.Method == "" {
			t.count(from, r)
		}
	}
}

func (t *traffic) touch(backend string, first, last time.Duration) {
	s := t.backends[backend]
	if s == nil {
		s = &span{first: first}
		t.backends[backend] = s
	}
	s.first, s.last = min(s.first, first), max(s.last, last)
}

func (t *traffic) count(from *source, r *timeline.Request) {
	t.strain.see(r)
	t.delayObservation.add(r)
	t.sent++
	t.touch(r.Backend, r.End, r.End)
	key := lane{r.Backend, r.Class, r.Conn}
	if t.lanes[key] == nil {
		t.lanes[key] = &tally{}
	}
	seen := t.lanes[key]
	seen.triedAt = max(seen.triedAt, r.End)
	if r.Conn != timeline.Probe && t.classes[r.Class].InTurn {
		t.tried[[2]int{r.Class, r.Link}] = true
	}
	if r.Outcome == timeline.OK {
		// A chain has been served when its last link has.
		if class := &t.classes[r.Class]; r.Link == len(class.Chain)-1 || class.InTurn || r.Conn == timeline.KeptAlive {
			from.servedAt[r.Class] = max(from.servedAt[r.Class], r.End)
			if t.proxied { // there are no probes
				from.reachedAt = cmp.Or(from.reachedAt, r.End)
			}
			seen.servedAt, seen.served, seen.reused = max(seen.servedAt, r.End), seen.served+1, seen.reused || r.Reused || r.LastOnConn
		}
		t.baselineStatus.add(&t.classes[r.Class], r)
		t.longest[r.Class] = max(t.longest[r.Class], r.End-r.Sent)
		return
	}
	if diagnose.MetIdleClose(r) || !r.Connected && r.Sent < t.countFrom {
		return
	}
	// A dial that times out tells of the moment when it began.
	at := r.Sent
	if r.Connected {
		at = r.End
	}
	if t.failed++; t.failed == 1 {
		t.firstFailure = at
	}
	if at > t.failedAt {
		t.lastFailure, t.failedAt = *r, at
	}
	if seen.served > 0 && at > t.relapsedAt {
		if t.relapsedAt > 0 {
			t.relapseGap = max(t.relapseGap, at-t.relapsedAt)
		}
		t.relapsedAt = at
	}
}

func (t *traffic) describe() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return fmt.Sprintf("%d requests, %d failed", t.sent, t.failed)
}

// restart sets describe's counts to zero, and forgets the dials of the time before.
func (t *traffic) restart() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sent, t.failed, t.countFrom = 0, 0, t.at
}

// lacking names a kind of traffic that a backend has not had since a time, or gives "". With
// served, it must have succeeded there or be running. t.mu is held.
func (t *traffic) lacking(backend string, since time.Duration, served bool) string {
	// A server that has reused none of this many connections does not keep them alive.
	const enoughToReuse = 5
	if t.proxied && t.backends[backend] == nil {
		return "connection from the proxy"
	}
	for i, class := range t.classes {
		for _, conn := range []timeline.Conn{timeline.Fresh, timeline.KeptAlive} {
			key := t.lane(backend, i, conn)
			seen, lasting := t.lanes[key], class.Long || class.Stream && conn == timeline.KeptAlive
			switch {
			case lasting && t.running(key) && (t.longest[i] > 0 || !served):
			case seen != nil && !served && seen.triedAt > since:
			case seen != nil && seen.servedAt > since && (lasting || conn == timeline.Fresh || seen.reused || seen.served >= enoughToReuse):
			default:
				return fmt.Sprintf("%s requests over %s connections", class.Name, conn)
			}
		}
	}
	return ""
}

// unopened names a class with fewer streams open than it asks for, or gives "". t.mu is held.
func (t *traffic) unopened() string {
	for i, class := range t.classes {
		open := 0
		for _, f := range t.flights {
			if f.Class == i && f.Conn == timeline.KeptAlive && !f.Dialling {
				open += f.Count
			}
		}
		if open < class.Open {
			return fmt.Sprintf("only %s of the %s %s streams are open", number(open), number(class.Open), class.Name)
		}
	}
	return ""
}

// triedAll reports whether each of the requests that take turns has had one. t.mu is held.
func (t *traffic) triedAll() bool {
	links := 0
	for _, class := range t.classes {
		if class.InTurn {
			links += len(class.Chain)
		}
	}
	return len(t.tried) == links
}

// lane is where a backend's requests are counted.
func (t *traffic) lane(backend string, class int, conn timeline.Conn) lane {
	if t.proxied {
		backend = ""
	}
	return lane{backend, class, conn}
}

func (t *traffic) running(key lane) bool {
	for _, f := range t.flights {
		if !f.Dialling && (lane{f.Backend, f.Class, f.Conn}) == key {
			return true
		}
	}
	return false
}
