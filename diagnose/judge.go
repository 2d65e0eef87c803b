package diagnose

import (
	"cmp"
	"slices"
	"time"

	"lastcall/timeline"
)

// judge holds a recording, arranged for the rules.
type judge struct {
	*timeline.Recording
	route  route
	events []timeline.Event
	pods   []*life
	byIP   map[string][]*life
	// rest stands for the time before the first of steps.
	rest  *step
	steps []*step
	// all has every request by the time it was due. Those that do not count have no Fate.
	all       []Attempt
	abandoned []*Attempt
	forms     map[*timeline.Request][]*Form
	// tallied has the forms of those that count and of abandoned, from before causes are given.
	tallied []*Form
	// witnesses has our own load's failures on known pods, by time, if the user's load tool ran too.
	witnesses map[symptom][]*Attempt
	// scratch is room for a duration from each attempt.
	scratch []time.Duration
	// samples has each sender's, by time.
	samples     map[int][]timeline.Sample
	impairments []timeline.Event
	// usual is each class's median time to be served.
	usual map[int]time.Duration
	gaps  []span
	// unread has the spans in which the registry could not be read.
	unread []span
	// noise has the sorts of failure that the service gives whether it is disrupted or not.
	noise map[signature]bool
	// skews has the links whose failures follow pairs of revisions.
	skews  map[revisionLink]bool
	work   []*work
	groups []*group
}

// step is a disruption and what is held against it.
type step struct {
	timeline.Step
	number int
	// stretch is the part of the judge's all from its first attempt, at that index, to its last.
	first   int
	stretch []Attempt
	// failed has the causes that fail it, and doubts says why it proves nothing.
	failed   map[*cause]bool
	doubts   []string
	recovery time.Duration
	// unwatched is when a watch on the cluster first broke. kube-proxy and the controllers may have been as blind.
	unwatched time.Duration
	// isUnreliable says that what was measured in it may not be the service's doing.
	isUnreliable bool
}

func newStep(s timeline.Step, number int) *step {
	return &step{Step: s, number: number, failed: map[*cause]bool{}, recovery: never, unwatched: never}
}

func (s *step) doubt(why string) {
	if !slices.Contains(s.doubts, why) {
		s.doubts = append(s.doubts, why)
	}
}

// markUnreliable is doubt, for a reason that also discredits the step's warnings.
func (s *step) markUnreliable(why string) {
	s.doubt(why)
	s.isUnreliable = true
}

// failures yields its attempts that count and were not served.
func (s *step) failures(yield func(*Attempt) bool) {
	for i := range s.stretch {
		if a := &s.stretch[i]; a.step == s && a.Fate != "" && a.Fate != Served && !yield(a) {
			return
		}
	}
}

// Judge gives the verdict on a recording, which it does not change.
func Judge(recording *timeline.Recording) *Result {
	j := &judge{Recording: recording, byIP: map[string][]*life{}, usual: map[int]time.Duration{}, rest: newStep(timeline.Step{}, 0)}
	for i, s := range recording.Steps {
		j.steps = append(j.steps, newStep(s, i+1))
	}
	j.route = j.newRoute()
	j.readPods()
	j.readSamples()
	j.readOwnFaults()
	j.readAttempts()
	j.findGaps()
	j.findUnread()
	j.findSkew()
	j.findNoise()
	j.readWork()

	j.blameLosses()
	j.fillGroups()
	for _, check := range checks {
		check(j)
	}
	return j.result()
}

// checks find what is wrong apart from lost requests, and what leaves a step unproven.
var checks = []func(*judge){
	(*judge).checkHooks, (*judge).checkExits, (*judge).checkWork, (*judge).checkRestarts, (*judge).checkGaps, (*judge).checkStalls,
	(*judge).checkLapses, (*judge).checkRoute, (*judge).checkMargins, (*judge).checkLatency, (*judge).checkRecovery,
	(*judge).checkCoverage, (*judge).checkDrain, (*judge).checkRevisions,
	(*judge).checkUnanswered, (*judge).checkImported, (*judge).checkSender, (*judge).checkBlindness,
}

func (j *judge) readPods() {
	j.events = slices.Clone(j.Events)
	slices.SortStableFunc(j.events, func(a, b timeline.Event) int { return cmp.Compare(a.At, b.At) })
	byPod := map[string][]timeline.Event{}
	for _, e := range j.events {
		byPod[e.Pod] = append(byPod[e.Pod], e)
	}
	for _, pod := range j.Pods {
		p := j.newLife(pod, byPod[pod.Name])
		if s := j.stepAt(p.created); s != j.rest && p.created != never {
			p.bornIn = s
		}
		if s := j.stepAt(p.deleted); s != j.rest && p.deleted != never {
			p.endedIn = s
		}
		j.pods = append(j.pods, p)
		if p.IP != "" {
			j.byIP[p.IP] = append(j.byIP[p.IP], p)
		}
	}
	for _, made := range j.Probes {
		if p := j.podAt(made.Backend, made.First); p != nil {
			p.firstRouted, p.lastRouted = min(p.firstRouted, made.First), max(p.lastRouted, made.Last)
			if j.proxied() {
				p.arrivals = append(p.arrivals, span{made.First, made.Last})
			}
		}
	}
}

func (j *judge) restAndSteps() []*step {
	return append([]*step{j.rest}, j.steps...)
}

func (j *judge) stepAt(at time.Duration) *step {
	next, _ := slices.BinarySearchFunc(j.steps, at+1, func(s *step, at time.Duration) int { return cmp.Compare(s.Start, at) })
	if next == 0 {
		return j.rest
	}
	return j.steps[next-1]
}

// podAt gives the pod that had an address at a time. Addresses are used again.
func (j *judge) podAt(ip string, at time.Duration) (found *life) {
	for _, p := range j.byIP[ip] {
		if found == nil || min(p.ready, p.listening) <= at+jitter {
			found = p
		}
	}
	return found
}

// oldPods lists the pods that were given time to stop.
func (j *judge) oldPods() []*life {
	return slices.DeleteFunc(slices.Clone(j.pods), func(p *life) bool { return p.endedIn == nil || p.endedIn.Hurts })
}

// end is the time of the last thing recorded.
func (j *judge) end() (at time.Duration) {
	if j.End != nil {
		return j.End.At
	}
	if n := len(j.events); n > 0 {
		at = j.events[n-1].At
	}
	for _, samples := range j.samples {
		at = max(at, samples[len(samples)-1].To)
	}
	return at
}
