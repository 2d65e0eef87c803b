package diagnose

import (
	"fmt"
	"math"
	"slices"
	"time"

	"lastcall/timeline"
)

const (
	// never is the time of what was not seen. It is later than all else, and safe to add to.
	never = time.Duration(math.MaxInt64 / 4)
	// jitter is how far apart two sources may put the same moment.
	jitter = 100 * time.Millisecond
	// leastGrace is what the kubelet always leaves between the signal and SIGKILL.
	leastGrace = 2 * time.Second

	sigkillCode = 137
	// The kubelet's reasons for a container's end.
	oomReason, unknownReason = "OOMKilled", "ContainerStatusUnknown"
)

// life is what is known of one pod.
type life struct {
	timeline.Pod
	events []timeline.Event
	// bornIn and endedIn are the steps that brought and removed it, if any did.
	bornIn, endedIn *step

	created, listening, ready, deleted, unlisted, gone time.Duration
	// closed is when its listener closed for good.
	closed time.Duration
	// listings are the spans with a ready endpoint or, on its route, in the registry, and lapses those in which its listener was closed and then opened again.
	listings, lapses        []span
	firstRouted, lastRouted time.Duration
	// arrivals are the spans in which a proxy made connections to it, by time.
	arrivals []span
	// lastAnswered is the end of its last answer.
	lastAnswered time.Duration

	drain podDrain
	// usualLatency is the judge's usual, and lastServed has, for each class, when its last successful request was sent.
	usualLatency, lastServed map[int]time.Duration

	containers []*container
	// server is the container behind the Service's port.
	server   *container
	restarts []restart

	// attempts includes those that are not counted. unserved has those of them that did not end well,
	// and cuts, once it is needed, those that were cut, by their end.
	attempts, unserved, cuts []*Attempt
	// share and unservedShare size those lists, since growing them would leave several times as much garbage.
	share, unservedShare int
	covered              bool
	memo                 map[string]bool
	// firstWrong is when it first gave a wrong answer after D, once that has been worked out.
	firstWrong time.Duration
	// failedBefore has the sorts of failure that it gave just before D, once they have been worked out.
	failedBefore map[signature]bool
}

type span struct {
	from, to time.Duration
}

func (s span) holds(at time.Duration) bool {
	return s.from <= at && at <= s.to
}

// container is how one container of a deleted pod stopped.
type container struct {
	timeline.Container
	preStop, hookFailed, signal, deadline, kill, exit time.Duration
	signalName                                        string
	signalInferred                                    bool
	// exitWithin is how much earlier than exit it may have ended.
	exitWithin time.Duration
	code       *int
	reason     string
	// killed says that it was still running at its deadline.
	killed bool
	// killedFor is why, once that has been worked out.
	killedFor *cause
}

// restart is a container's end in a pod that was not being deleted.
type restart struct {
	container *container
	// span is from when it began to stop until the pod was listed again.
	span
	code   int
	reason string
	// probe is the kubelet's message, if a probe had it stopped.
	probe string
}

func (j *judge) newLife(pod timeline.Pod, events []timeline.Event) *life {
	p := &life{
		Pod: pod, events: events, firstRouted: never, lastRouted: -never, memo: map[string]bool{},
		usualLatency: j.usual, lastServed: map[int]time.Duration{},
	}
	p.created, p.listening, p.ready = p.first(timeline.Created, "", 0), p.first(timeline.Listening, "", 0), p.first(timeline.Ready, "", 0)
	p.deleted, p.gone = p.first(timeline.Deleted, "", 0), p.first(timeline.Gone, "", 0)
	if e := p.find(timeline.Deleted, "", 0); e != nil {
		p.Grace = time.Duration(e.Value) * time.Second
	}
	p.correctLateWatch()
	p.listings, p.unlisted, p.closed = p.spans(j.route.on, j.route.off), p.removed(j.route.on, j.route.off), never
	p.lapses = p.spans(timeline.ListenerClosed, timeline.Listening)
	if n := len(p.lapses); n > 0 && p.lapses[n-1].to == never && p.deleted != never {
		p.closed, p.lapses = p.lapses[n-1].from, p.lapses[:n-1]
	}
	specs := p.Containers
	if len(specs) == 0 {
		specs = []timeline.Container{{}}
	}
	for _, spec := range specs {
		c := p.readStop(spec)
		if p.containers = append(p.containers, c); spec.Serves || p.server == nil {
			p.server = c
		}
		p.readRestarts(c)
	}
	return p
}

// correctLateWatch moves the deletion back where the runtime's signal shows that it was seen late, as
// happens when the API server is starved.
func (p *life) correctLateWatch() {
	const tolerated = time.Second / 2
	if p.deleted == never || p.find(timeline.Restarted, "", 0) != nil || p.find(timeline.ProbeKilled, "", 0) != nil {
		return
	}
	seen := p.deleted
	for _, c := range p.Containers {
		latest := p.first(timeline.Signal, c.Name, 0)
		// Only the built-in sleep is sure to have lasted.
		if c.Hook == fmt.Sprintf("sleep %d s", wholeSeconds(c.Sleep)) && p.find(timeline.PreStopFailed, c.Name, 0) == nil {
			latest -= min(c.Sleep, p.Grace)
		}
		if latest < seen-tolerated {
			p.deleted = min(p.deleted, latest)
		}
	}
}

// find gives the first event of a kind from a time on. An empty container matches all.
func (p *life) find(kind timeline.Kind, container string, from time.Duration) *timeline.Event {
	for i, e := range p.events {
		if e.Kind == kind && e.At >= from && (container == "" || e.Container == container) {
			return &p.events[i]
		}
	}
	return nil
}

func (p *life) first(kind timeline.Kind, container string, from time.Duration) time.Duration {
	if e := p.find(kind, container, from); e != nil {
		return e.At
	}
	return never
}

func (p *life) spans(begin, end timeline.Kind) (spans []span) {
	for _, e := range p.events {
		open := len(spans) > 0 && spans[len(spans)-1].to == never
		if e.Kind == begin && !open {
			spans = append(spans, span{e.At, never})
		} else if e.Kind == end && open {
			spans[len(spans)-1].to = e.At
		}
	}
	return spans
}

// removed is when a pod that was deleted last left a list.
func (p *life) removed(on, off timeline.Kind) time.Duration {
	if spans := p.spans(on, off); len(spans) > 0 && p.deleted != never {
		return spans[len(spans)-1].to
	}
	return never
}

func (p *life) readStop(spec timeline.Container) *container {
	// The pod watch can be slower than the kubelet, most of all on a busy machine.
	since := p.deleted - time.Second
	c := &container{Container: spec, signal: never, deadline: never, exit: never, signalName: "the stop signal"}
	c.preStop, c.kill = p.first(timeline.PreStop, spec.Name, since), p.first(timeline.Kill, spec.Name, since)
	c.hookFailed = p.first(timeline.PreStopFailed, spec.Name, since)
	if p.deleted == never {
		return c
	}
	for _, e := range p.events {
		if e.Kind != timeline.Exit || e.Container != spec.Name || e.At < since {
			continue
		}
		if e.At < c.exit {
			c.exit, c.exitWithin = e.At, e.Within
		}
		if c.code == nil || e.Source == timeline.FromPods && e.Text != unknownReason {
			c.code, c.reason = &e.Value, e.Text
		}
	}
	if c.hookFailed > p.deleted+p.Grace-jitter {
		c.hookFailed = never // it did not fail, but was cut off
	}
	if e := p.find(timeline.Signal, spec.Name, since); e != nil {
		c.signal, c.signalName = e.At, e.Text
	} else {
		p.inferSignal(c)
	}
	if c.signal != never {
		// The kubelet counts whole seconds. It may have begun before the deletion was seen.
		hook := max(0, c.signal-p.deleted+jitter)
		if c.Sleep > 0 && c.hookFailed == never {
			hook = max(hook, min(c.Sleep, p.Grace))
		}
		c.deadline = c.signal + max(leastGrace, p.Grace-hook.Truncate(time.Second))
	} else {
		c.deadline = p.deleted + max(leastGrace, p.Grace)
	}
	// containerd also logs a kill for some containers that end by themselves.
	c.killed = c.exitedWith(sigkillCode) && c.reason != oomReason && c.reason != unknownReason &&
		(c.kill < c.exit || c.exit > c.deadline-time.Second)
	return c
}

func (p *life) inferSignal(c *container) {
	switch {
	case c.Native:
	case c.hookFailed != never:
		c.signal = c.hookFailed
	case c.Hook == "" || c.Sleep > 0:
		c.signal = p.deleted + min(c.Sleep, p.Grace)
	case c.Serves:
		c.signal = p.closed
	}
	if c.signal > c.exit {
		c.signal = never
	}
	c.signalInferred = c.signal != never
}

func (p *life) readRestarts(c *container) {
	since := time.Duration(0)
	for _, e := range p.events {
		if e.Kind != timeline.Restarted || e.Container != c.Name {
			continue
		}
		r := restart{container: c, span: span{e.At - e.Within, p.first(timeline.EndpointReady, "", e.At)}, code: e.Value, reason: e.Text}
		if exit := p.first(timeline.Exit, c.Name, since); exit <= e.At {
			r.from = exit
		}
		if killed := p.find(timeline.ProbeKilled, c.Name, since); killed != nil && killed.At <= e.At+jitter {
			r.from, r.probe = min(r.from, killed.At), p.probeBehind(killed)
		}
		if p.listedAt(e.At + e.Within) {
			r.to = e.At + e.Within
		}
		if p.first(timeline.Registered, "", 0) != never { // a registry may list it all the while
			r.to = max(e.At+e.Within, p.first(timeline.Listening, "", r.from))
		}
		p.restarts, since = append(p.restarts, r), e.At+jitter
	}
	// The run may have ended, or the pod have been deleted, before the restart.
	if killed := p.find(timeline.ProbeKilled, c.Name, since); killed != nil {
		r := restart{container: c, span: span{killed.At, never}, probe: p.probeBehind(killed)}
		if exit := p.find(timeline.Exit, c.Name, killed.At); exit != nil {
			r.code = exit.Value
		}
		p.restarts = append(p.restarts, r)
	}
}

// probeBehind gives the kubelet's message, unless the container then failed by itself, before any signal.
// The probe had only noticed a crash.
func (p *life) probeBehind(killed *timeline.Event) string {
	const bySignal = 128
	exit := p.find(timeline.Exit, killed.Container, killed.At)
	if exit != nil && exit.Source == timeline.FromRuntime && exit.Value > 0 && exit.Value < bySignal &&
		exit.At < p.first(timeline.Signal, killed.Container, killed.At-jitter) {
		return ""
	}
	return killed.Text
}

func (c *container) exitedWith(code int) bool {
	return c.code != nil && *c.code == code
}

// atExit reports whether something that ended at a time did so with the container, or after it.
func (c *container) atExit(at time.Duration) bool {
	earliest := min(c.exit-c.exitWithin, c.kill)
	if c.killed { // a busy kubelet can report the exit later than exitWithin allows
		earliest = min(earliest, c.deadline)
	}
	// Sockets close before the runtime reports the exit.
	return at >= earliest-3*jitter
}

func (p *life) listedAt(at time.Duration) bool {
	return slices.ContainsFunc(p.listings, func(s span) bool { return s.holds(at) })
}

// deaf is when it was seen to take no more connections.
func (p *life) deaf() time.Duration {
	return min(p.closed, p.server.exit)
}

// closedFrom is the earliest that its listener may have closed for good.
func (p *life) closedFrom() time.Duration {
	if e := p.find(timeline.ListenerClosed, "", p.closed); e != nil {
		return min(e.At-e.Within, p.server.exit)
	}
	return p.server.exit
}

// stopBegan is T or, if a hook stopped the server first, when that showed.
func (p *life) stopBegan() time.Duration {
	return min(p.server.signal, p.deaf())
}

// ended is when the last of its containers stopped.
func (p *life) ended() time.Duration {
	last := slices.MaxFunc(p.containers, func(a, b *container) int { return int(a.exit - b.exit) }).exit
	if last == never && p.Grace > 0 {
		return p.gone
	}
	return last
}

// once remembers an answer that would otherwise be worked out for each lost request.
func (p *life) once(question string, answer func() bool) bool {
	if _, known := p.memo[question]; !known {
		p.memo[question] = answer()
	}
	return p.memo[question]
}
