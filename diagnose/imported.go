package diagnose

import (
	"cmp"
	"slices"
	"time"

	"lastcall/timeline"
)

// longestSilence is how long the user's load tool may have nothing running during a step.
const longestSilence = 5 * time.Second

// symptom is what two failures must share to be taken for the same.
type symptom struct {
	// status is set for a wrong answer.
	status                             int
	wrong, connected, waited, timedOut bool
}

func (a *Attempt) symptom() symptom {
	if a.wrongAnswer() {
		return symptom{wrong: true, status: a.Status}
	}
	return symptom{connected: a.Connected, waited: a.Connected && a.End-a.Sent > jitter, timedOut: a.Outcome == timeline.Timeout}
}

func (j *judge) findWitnesses() {
	if !slices.ContainsFunc(j.Setup.Classes, func(c timeline.Class) bool { return c.Imported }) {
		return
	}
	j.witnesses = map[symptom][]*Attempt{}
	for i := range j.all {
		if a := &j.all[i]; a.pod != nil && a.failed() && !a.class.Stream {
			j.witnesses[a.symptom()] = append(j.witnesses[a.symptom()], a)
		}
	}
	for _, witnesses := range j.witnesses {
		slices.SortStableFunc(witnesses, func(a, b *Attempt) int { return cmp.Compare(a.failedAt(), b.failedAt()) })
	}
}

// witness gives the request of our own that failed in the same way at about that moment, or nil.
func (j *judge) witness(a *Attempt) (nearest *Attempt) {
	witnesses, at, least := j.witnesses[a.symptom()], a.failedAt(), 3*jitter
	next, _ := slices.BinarySearchFunc(witnesses, at, func(w *Attempt, at time.Duration) int { return cmp.Compare(w.failedAt(), at) })
	for _, w := range witnesses[max(0, next-1):min(next+1, len(witnesses))] {
		if apart := (w.failedAt() - at).Abs(); apart <= least {
			nearest, least = w, apart
		}
	}
	return nearest
}

// inferImported prefers a witness to the pod's timeline, since the tool tells little of its connections.
func (j *judge) inferImported(a *Attempt) {
	if w := j.witness(a); w != nil {
		j.put(a, a.Request, w.pod, notInferred)
	} else {
		j.putOnBestFit(a, fitDirectly)
	}
}

// fitDirectly is for a client that met the pod itself, by the route of our own load.
func fitDirectly(a *Attempt, p *life) (what mishap, misfit time.Duration) {
	closed, exit := p.closedFrom(), p.server.exit
	switch {
	case !a.Connected && a.End > closed && a.Sent < p.lastRouted+jitter:
		return foundClosed, max(0, a.Sent-p.lastRouted)
	case a.cut() && a.Sent < min(closed-jitter, exit) && (span{p.stopBegan() - jitter, exit + 3*jitter}).holds(a.End):
		return cutShort, (a.End - exit).Abs()
	}
	return notInferred, never
}

func (a *Attempt) placedByWitness() bool {
	return a.PodInferred && a.mishap == notInferred
}

// explainByWitness leaves out version skew, which rests on the request before.
func (j *judge) explainByWitness(a *Attempt) *cause {
	if c := j.explain(j.witness(a)); c != versionSkew {
		return c
	}
	return nil
}

// checkImported doubts a step unless the user's load tool was sending from before it until it had settled.
func (j *judge) checkImported() {
	for i := range j.Setup.Classes {
		class := &j.Setup.Classes[i]
		if !class.Imported {
			continue
		}
		sending := j.sending(class)
		for _, s := range j.steps {
			if s.End != 0 && !slices.ContainsFunc(sending, func(run span) bool { return run.from < s.Start && run.to > max(s.Start, s.Settled, s.Acted) }) {
				s.doubt("The load tool was not sending all through " + s.Label + ".")
			}
		}
	}
}

// sending gives the spans, from one request's start to another's, that have no long silence.
func (j *judge) sending(class *timeline.Class) (spans []span) {
	runningUntil := -never
	for i := range j.all {
		a := &j.all[i]
		if a.class != class || a.Outcome == timeline.Unsent {
			continue
		}
		if a.Sent > runningUntil+longestSilence || spans == nil {
			spans = append(spans, span{from: a.Sent})
		}
		spans[len(spans)-1].to, runningUntil = a.Sent, max(runningUntil, a.End)
	}
	return spans
}
