package diagnose

import (
	"slices"
	"time"

	"lastcall/servers"
	"lastcall/timeline"
)

const (
	// minSlowLatency is the shortest latency at which a request can be seen to outlast a listener's close.
	minSlowLatency = 15 * time.Millisecond
	// afterCloseMargin covers the order in which the sender sees a response and a refusal that came together.
	afterCloseMargin = 5 * time.Millisecond
	// exitDelay is how long after its last response a server that drains may take to close its other connections.
	exitDelay = 3 * jitter
)

// drainEvidence is a request that was in flight when a pod began to stop, and then succeeded.
type drainEvidence struct {
	method timeline.DrainMethod
	// duration is the whole request's, and afterStop the part after the pod began to stop.
	duration, afterStop time.Duration
}

// podDrain is what is known of how one old pod drained.
type podDrain struct {
	// partials has the requests that were sent in two parts, and aborted those of them that count as lost.
	partials, aborted []*Attempt
	// evidence is the one that lasted longest after the stop, or nil.
	evidence *drainEvidence
	// provenMethods has each method that gave some evidence.
	provenMethods []timeline.DrainMethod
	// lastInFlightEnd is the end of the last successful request that was sent before the pod began to stop.
	lastInFlightEnd time.Duration
	// dependenciesDelayed is when the DependencyDelay method was applied.
	dependenciesDelayed span
}

// drainAnalyzer fills in each old pod's podDrain.
type drainAnalyzer struct {
	*judge
}

func (d drainAnalyzer) analyzePods() {
	for _, p := range d.oldPods() {
		if e := p.find(timeline.DependenciesDelayed, "", p.deleted); e != nil {
			p.drain.dependenciesDelayed = span{e.At - e.Within, e.At}
		}
		for _, a := range slices.Concat(p.attempts, p.drain.partials) {
			if a.Outcome != timeline.OK || a.End <= p.stopBegan() || a.class.Stream {
				continue
			}
			if a.Sent < p.stopBegan() {
				p.drain.lastInFlightEnd = max(p.drain.lastInFlightEnd, a.End)
			}
			if method := d.findMethod(a); method != "" && showsDrain(a, method) {
				p.addEvidence(a, method)
			}
		}
		if d.proxied() {
			d.inferEvidenceBehindProxy(p)
		}
		for _, a := range p.drain.partials {
			if d.isAborted(a) {
				p.drain.aborted, p.unserved = append(p.drain.aborted, a), append(p.unserved, a)
			}
		}
	}
}

// findMethod returns what made a successful request last, or "" if it was too fast to show anything.
func (d drainAnalyzer) findMethod(a *Attempt) timeline.DrainMethod {
	delayed, isSlow := a.pod.drain.dependenciesDelayed, d.usual[a.Class] >= minSlowLatency
	switch {
	case a.Method.IsPartial():
		if a.Released {
			return a.Method
		}
	case a.class.Long && isSlow:
		return timeline.LongRequest
	case delayed.holds(a.Sent) && a.End > delayed.to-jitter && a.End-a.Sent > d.usual[a.Class]+jitter:
		return timeline.DependencyDelay
	case a.Method == timeline.Burst:
		return timeline.Burst
	case isSlow:
		return timeline.ShortRequest
	}
	return ""
}

// showsDrain reports whether the server waited for a successful request that ended after its pod began to stop.
func showsDrain(a *Attempt, method timeline.DrainMethod) bool {
	p := a.pod
	if a.Sent < p.closed && a.End >= p.closed+afterCloseMargin {
		return true
	}
	// Some servers keep their listener open while they drain. So does one that only puts off an abrupt exit,
	// but that one goes on accepting requests, and aborts the last.
	if !method.IsPartial() && a.Sent >= p.server.signal {
		return false
	}
	lastAllowedAbort := a.End
	if method == timeline.DependencyDelay { // it may be the last request, which the server then exits after
		lastAllowedAbort += exitDelay
	}
	return a.End >= p.server.signal+jitter && (method == timeline.LongRequest || !slices.ContainsFunc(p.drain.partials, func(other *Attempt) bool {
		return other.failed() && !other.Unread && other.End > lastAllowedAbort
	}))
}

func (p *life) addEvidence(a *Attempt, method timeline.DrainMethod) {
	if !slices.Contains(p.drain.provenMethods, method) {
		p.drain.provenMethods = append(p.drain.provenMethods, method)
	}
	if afterStop := a.End - p.stopBegan(); p.drain.evidence == nil || afterStop > p.drain.evidence.afterStop {
		p.drain.evidence = &drainEvidence{method: method, duration: a.End - a.Sent, afterStop: afterStop}
	}
}

// inferEvidenceBehindProxy credits a pod with the long requests that started while the proxy sent requests to it,
// and that outlasted its stop. Which pod served each one is not known.
func (d drainAnalyzer) inferEvidenceBehindProxy(p *life) {
	routedUntil := min(p.stopBegan(), max(p.deleted, p.lastRouted))
	for i := range d.all {
		if a := &d.all[i]; a.class.Long && a.Outcome == timeline.OK && a.Sent < routedUntil && a.End > p.stopBegan()+jitter {
			p.addEvidence(a, timeline.LongRequest)
		}
	}
}

// isAborted reports whether a partial request counts as lost: the server had read its first part and gave up on it
// while it stopped, though the same request succeeds on a pod that is not terminating. One that fails only once it
// is complete was new to the server by then, and shows nothing.
func (d drainAnalyzer) isAborted(a *Attempt) bool {
	p, control := a.pod, d.findControl(a.Method)
	if !a.failed() || a.Released || a.Unread || a.End < p.stopBegan()-exitDelay || control == nil || control.Failure != "" {
		return false
	}
	// A server may wait only for the requests that have reached its handlers, so one that got further outweighs this one.
	hasDrainedOthers := slices.ContainsFunc(p.drain.provenMethods, func(method timeline.DrainMethod) bool {
		return method != timeline.PartialHeader && method != a.Method
	})
	hasAbortedOthers := slices.ContainsFunc(p.unserved, func(other *Attempt) bool {
		return other.cut() && other.End >= p.stopBegan() && !other.Method.IsPartial() && !other.class.Stream && !other.Unread && !other.closedOnArrival()
	})
	if hasDrainedOthers && !hasAbortedOthers && (d.getLongDuration() == 0 || p.drain.lastInFlightEnd >= a.End-exitDelay) {
		return false
	}
	return a.Method == timeline.PartialBody || d.isHeaderAbortAFault(a)
}

// isHeaderAbortAFault reports whether the server cannot have been draining when it closed a connection with incomplete headers.
func (d drainAnalyzer) isHeaderAbortAFault(a *Attempt) bool {
	server, c := d.identifyServer(a.pod), a.pod.server
	if server.FinishesPartialHeader {
		return !server.AppManagesShutdown || c.atExit(a.End)
	}
	stoppedAtSignal := !c.signalInferred && (c.Hook == "" || c.OnlySleeps)
	hadNoTime := c.signalName == "SIGKILL" || stoppedAtSignal && c.signal <= c.exit && c.exit-c.signal < server.MinShutdownTime
	return hadNoTime && c.atExit(a.End)
}

func (d drainAnalyzer) findControl(method timeline.DrainMethod) *timeline.DrainControl {
	if i := slices.IndexFunc(d.DrainControls, func(c timeline.DrainControl) bool { return c.Method == method }); i >= 0 {
		return &d.DrainControls[i]
	}
	return nil
}

// identifyServer goes by the executable that listens in the pod's revision and, where that is only an interpreter
// or is not known, by the headers of the control's response.
func (d drainAnalyzer) identifyServer(p *life) servers.Server {
	executable := d.findExecutable(p)
	if server := servers.FindByExecutable(executable); server.Name != "" {
		return server
	}
	control := d.findControl(timeline.PartialHeader)
	server := servers.FindByName(control.Server)
	if controlPod := d.podAt(control.Backend, control.At); controlPod == nil || d.findExecutable(controlPod) != executable ||
		executable != "" && server.HasOwnExecutable() { // a proxy passes on the header of the server behind it
		return servers.Server{}
	}
	return server
}

func (d drainAnalyzer) findExecutable(p *life) string {
	for _, other := range d.pods {
		if e := other.find(timeline.ServerProcess, "", 0); e != nil && other.Revision == p.Revision {
			return e.Text
		}
	}
	return ""
}

// getLongDuration returns the declared duration of the slowest request, or zero.
func (j *judge) getLongDuration() time.Duration {
	if j.Setup.DrainCheck == nil {
		return 0
	}
	return j.Setup.DrainCheck.LongDuration
}

// decidePartial gives the Fate of a partial request. Only one that succeeded or was aborted on a terminating pod counts.
func (j *judge) decidePartial(a *Attempt) Fate {
	switch p := a.pod; {
	case p == nil || p.endedIn == nil || p.endedIn.Hurts || a.End < p.deleted-exitDelay:
	case a.Outcome == timeline.OK && a.Released:
		return Served
	case slices.Contains(p.drain.aborted, a) && !j.excusedByImpairment(a.step, span{a.Sent, a.End}):
		return Lost
	}
	return ""
}

// acceptedUntilExit holds for a server that went on taking new connections after its stop signal, up to its exit.
func (p *life) acceptedUntilExit() bool {
	return p.server.atExit(p.closed) && slices.ContainsFunc(p.drain.partials, func(a *Attempt) bool {
		return a.Sent > p.server.signal+jitter && !a.Unread
	})
}
