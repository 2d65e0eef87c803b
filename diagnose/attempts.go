package diagnose

import (
	"fmt"
	"slices"
	"time"

	"lastcall/timeline"
)

func (j *judge) readAttempts() {
	order := newDueOrder(j.Requests.Len(), j.end())
	for r, measures := range j.Requests.Split() {
		if j.classOf(r) != nil && r.Method != timeline.Control {
			order.count(measures.Due)
		}
	}
	order.makeRoom()
	j.forms = map[*timeline.Request][]*Form{}
	hung := map[*timeline.Request]*timeline.Request{}
	for r, measures := range j.Requests.Split() {
		if j.classOf(r) == nil {
			j.rest.doubt("The recording has requests of a class that it does not describe.")
			continue
		}
		if r.Method == timeline.Control {
			continue
		}
		p := j.podAt(r.Backend, measures.Sent)
		if r.Outcome == timeline.Abandoned && j.outlived(p, measures.End) {
			if hung[r] == nil {
				hung[r] = new(*r)
				hung[r].Outcome, hung[r].Detail = timeline.Timeout, "still unanswered after its pod had exited"
			}
			r = hung[r]
		}
		a := Attempt{Measures: measures}
		if j.put(&a, r, p, notInferred); p != nil {
			p.reachedBy(&a)
		}
		order.put(a)
	}
	j.all = order.sorted()
	j.markTruncatedBodies()
	j.findUsual()
	j.inferPods()
	j.shareAmongPods()
	drainAnalyzer{j}.analyzePods()
	j.admitAll()
}

// put gives an attempt its form: that of a request on a pod, which may be nil, in the step that follows from that.
func (j *judge) put(a *Attempt, r *timeline.Request, p *life, what mishap) {
	where := place{pod: p, mishap: what}
	if p != nil && p.endedIn != nil && a.End >= p.deleted {
		where.step = p.endedIn
	} else {
		where.step = j.stepAt(failedAt(r, a.Measures))
	}
	a.Form = j.form(r, where)
	if p != nil {
		if p.share++; r.Outcome != timeline.OK {
			p.unservedShare++
		}
	}
}

func (p *life) reachedBy(a *Attempt) {
	if a.Answered && a.End <= p.server.exit {
		p.lastAnswered = max(p.lastAnswered, a.End)
	}
	if !a.Reused && a.Method == "" {
		p.firstRouted, p.lastRouted = min(p.firstRouted, a.Sent), max(p.lastRouted, a.Sent)
	}
}

// inferPods ties to pods the failures that cannot name theirs.
func (j *judge) inferPods() {
	j.findWitnesses()
	for i := range j.all {
		switch a := &j.all[i]; {
		case !a.failed() || a.Method != "":
		case j.proxied():
			j.inferBehindProxy(a)
		case a.class.Imported:
			j.inferImported(a)
		}
	}
}

// putOnBestFit ties a failure to the stopping pod that it fits best, if any. fit says what it would
// have met at a pod, and how badly the timing fits that: never, if it does not.
func (j *judge) putOnBestFit(a *Attempt, fit func(*Attempt, *life) (what mishap, misfit time.Duration)) {
	best, where := never, place{}
	for _, p := range j.pods {
		if p.endedIn == nil || a.End < min(p.deleted, p.stopBegan()) {
			continue
		}
		if what, misfit := fit(a, p); misfit < best {
			where.pod, where.mishap, best = p, what, misfit
		}
	}
	if best != never {
		j.put(a, a.Request, where.pod, where.mishap)
	}
}

// outlived holds for a request that was still running long after its pod had exited.
func (j *judge) outlived(p *life, until time.Duration) bool {
	return p != nil && p.ended() < until-time.Second && j.End != nil && !j.End.Interrupted
}

func (j *judge) shareAmongPods() {
	for _, p := range j.pods {
		p.attempts, p.unserved = make([]*Attempt, 0, p.share), make([]*Attempt, 0, p.unservedShare)
	}
	for i := range j.all {
		// One that a witness placed adds nothing to what that shows of the pod.
		switch a, p := &j.all[i], j.all[i].pod; {
		case p == nil || a.placedByWitness():
		case a.Method.IsPartial():
			p.drain.partials = append(p.drain.partials, a)
		case a.Outcome == timeline.OK:
			p.attempts, p.lastServed[a.Class] = append(p.attempts, a), a.Sent
		default:
			p.attempts, p.unserved = append(p.attempts, a), append(p.unserved, a)
		}
	}
}

func (j *judge) admitAll() {
	for i := range j.all {
		a := &j.all[i]
		fate := j.fate(a)
		if fate == "" {
			continue
		}
		a.decide(fate, "")
		j.tally(a.Form)
		s := a.step
		if s.stretch == nil {
			s.first = i
		}
		s.stretch = j.all[s.first : i+1]
	}
}

// firstAdmitted gives the first of the attempts that counts and is wanted, or nil.
func firstAdmitted(attempts []Attempt, wanted func(*Attempt) bool) *Attempt {
	for i := range attempts {
		if a := &attempts[i]; a.Fate != "" && wanted(a) {
			return a
		}
	}
	return nil
}

// fate is empty for an attempt that does not count, such as one from before the service was healthy.
func (j *judge) fate(a *Attempt) Fate {
	switch {
	case j.Setup.Healthy == 0 || a.Sent < j.Setup.Healthy && (a.step == j.rest || !a.Connected):
	case a.Method.IsPartial():
		return j.decidePartial(a)
	case a.Outcome == timeline.OK:
		return Served
	case a.Method == timeline.Burst && !a.Reused:
		// No client opens a connection straight to a pod that is stopping.
	case a.Conn == timeline.Probe && a.Outcome == timeline.Timeout && a.pod != nil && a.pod.listening < a.Sent && a.End < min(a.pod.closed, a.pod.ended()):
		// A full backlog only delays a client, and the classes show whether that is too long.
	case a.Outcome == timeline.Abandoned:
		j.abandoned = append(j.abandoned, a)
		j.tally(a.Form)
	case a.Outcome == timeline.Unsent:
		a.step.doubt("The sender could not make some requests: " + a.Detail + ".")
	case a.Outcome == timeline.NotStarted && !a.isPersistentlyRefused() || a.idleClosed() && a.class.Links[a.Link].Idempotent:
		return Retryable
	case !j.excusedByImpairment(a.step, span{a.Sent, a.End}):
		return Lost
	}
	return ""
}

// isPersistentlyRefused holds for a stream that was not started by a pod that is in service, and that went on refusing
// the class and never served it again. Resending gains nothing there.
func (a *Attempt) isPersistentlyRefused() bool {
	p := a.pod
	return p != nil && a.Sent < p.deleted-jitter && a.Sent > p.lastServed[a.Class] && p.once(fmt.Sprint("refuses class ", a.Class), func() bool {
		return slices.ContainsFunc(p.unserved, func(later *Attempt) bool {
			return later.Class == a.Class && later.Outcome == timeline.NotStarted && later.Sent > a.Sent+healedAfter && later.Sent < p.deleted-jitter
		})
	})
}
