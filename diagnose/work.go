package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"lastcall/criteria"
	"lastcall/timeline"
)

// staleAnswer is how long before the end of the wait the last answer about a piece may be.
const staleAnswer = 5 * time.Second

// work is the judgement on one book.
type work struct {
	*book
	ledger *Ledger
	// last is the last step. Only work that began by its end must finish.
	last *step
	// longest is the longest that a piece was seen to take.
	longest time.Duration
	// travels says that a piece may be finished by another container than the one that began it.
	travels                  bool
	begun, finished, running int
	casualties               []casualty
	// noisy says that pieces go unfinished with no disruption, and repeats that ids come again with none.
	noisy, repeats bool
}

func (w *work) doubt(format string, args ...any) {
	w.last.doubt(sentence(fmt.Sprintf("The background work %q ", w.Name) + fmt.Sprintf(format, args...)))
}

// patience is the age at which a piece is overdue.
func (w *work) patience() time.Duration {
	return criteria.OverdueAfter(w.longest)
}

// readWork finds what became of background work, once every step is over.
func (j *judge) readWork() {
	if len(j.Setup.Work) == 0 || len(j.steps) == 0 {
		return
	}
	ledger, last := NewLedger(j.Setup.Work), j.steps[len(j.steps)-1]
	for _, mark := range j.Marks {
		ledger.Add(mark)
	}
	for _, why := range ledger.unseen {
		last.doubt(sentence("Background work may have gone unseen: " + why))
	}
	for _, name := range ledger.Reading() {
		if p := j.podOf(timeline.Mark{Pod: name}); p != nil && p.gone <= last.End && !ledger.Broken() {
			last.doubt(fmt.Sprintf("The log of pod %s was not read to its end, so background work may have gone unseen.", name))
		}
	}
	for _, b := range ledger.books {
		w := &work{book: b, ledger: ledger, last: last, travels: b.Way == timeline.ByAsking}
		if j.work = append(j.work, w); w.Way == timeline.ByCommand {
			j.readCheck(w)
		} else {
			j.readPieces(w)
		}
	}
}

func (j *judge) readCheck(w *work) {
	switch check := w.byKey[0]; {
	case check == nil:
		w.doubt("was not checked")
	case len(check.finished) > 0:
	case check.answer.Kind == timeline.WorkPending:
		w.casualties = append(w.casualties, j.casualty(timeline.WorkLost, check.answer, check.answer.At))
	default:
		w.doubt("could not be checked: %s", check.answer.Text)
	}
}

func (j *judge) readPieces(w *work) {
	for _, p := range w.pieces {
		if p.paired() {
			began, ended := latest(p.begun), p.finished[0]
			w.longest, w.travels = max(w.longest, ended.At-began.At), w.travels || !p.begunIn(ended.Log)
		}
		if len(p.begun) > 0 && p.begun[0].At <= w.last.End {
			w.begun, w.finished = w.begun+1, w.finished+min(1, len(p.finished))
		}
	}
	switch {
	case w.settled == never:
		w.doubt("was not waited for")
	case w.paired == 0:
		w.doubtUnproven()
	default:
		for _, p := range w.pieces {
			if len(p.finished) > 0 {
				j.readFinished(w, p)
			} else if len(p.begun) > 0 {
				j.readUnfinished(w, p)
			}
		}
		slices.SortStableFunc(w.casualties, func(a, b casualty) int { return cmp.Compare(a.At, b.At) })
		if len(w.casualties) == 0 && !j.workCovered(w) {
			w.doubt("was not running on any pod as it was told to stop: make it slower or more frequent, or pass --repeat")
		}
	}
}

func (w *work) doubtUnproven() {
	switch i := slices.IndexFunc(w.pieces, func(p *piece) bool { return len(p.begun) > 0 }); {
	case i < 0 && w.Way == timeline.ByAsking:
		w.doubt("was never seen: no request handed any in")
	case i < 0:
		w.doubt("was never seen: no line of any log matched started")
	case w.Way == timeline.ByAsking:
		w.doubt("was never seen to finish (last answer: %s): check ask, or raise settle", w.pieces[i].answer.Text)
	default:
		w.doubt("was seen to begin, but never to finish: check the finished pattern, or raise settle")
	}
}

func latest(marks []timeline.Mark) timeline.Mark {
	return slices.MaxFunc(marks, func(a, b timeline.Mark) int { return cmp.Compare(a.At, b.At) })
}

func (p *piece) begunIn(log int) bool {
	return slices.ContainsFunc(p.begun, func(m timeline.Mark) bool { return m.Log == log })
}

func (j *judge) readFinished(w *work, p *piece) {
	if len(p.finished) > 1 {
		finished := slices.SortedFunc(slices.Values(p.finished), func(a, b timeline.Mark) int { return cmp.Compare(a.At, b.At) })
		if finished[1].At < j.steps[0].Start {
			w.repeats = true
			w.doubt("finishes the same id twice with no disruption: an id must be unique over all pods, or else leave out its group")
		} else {
			w.casualties = append(w.casualties, j.casualty(timeline.WorkTwice, finished[0], finished[1].At))
		}
	}
	if len(p.begun) == 1 {
		return
	}
	surplus := map[int]int{}
	for _, m := range p.finished {
		surplus[m.Log]--
	}
	for _, m := range p.begun {
		if surplus[m.Log]++; surplus[m.Log] > 0 && w.ledger.ended(m) != never && w.ledger.ended(m) > j.steps[0].Start {
			w.casualties = append(w.casualties, j.casualty(timeline.WorkCut, m, w.ledger.ended(m)))
			return
		}
	}
}

func (j *judge) readUnfinished(w *work, p *piece) {
	began, due := latest(p.begun), p.begun[0].At <= w.last.End
	// danger is the span in which a disruption could have lost it, and seen how long it is known not to have finished.
	danger, seen := span{never, never}, w.settled
	switch ended := w.ledger.ended(began); {
	case w.ledger.Broken():
		return // its end may be in what was missed
	case w.Way == timeline.ByAsking && (p.answer.Kind != timeline.WorkPending || p.answer.At < w.settled-staleAnswer):
		if due {
			w.doubt("could not be asked about (%s)", cmp.Or(p.answer.Text, "no answer was recorded"))
		}
		return
	case w.Way == timeline.ByAsking:
		// A pod's last answer can be read after its exit.
		if pod := j.podOf(began); began.At < j.lastStop() || pod != nil && pod.endedIn != nil {
			danger = span{j.steps[0].Start, j.lastStop()}
		}
		seen = p.answer.At
	case ended != never:
		if danger = (span{ended, ended}); w.travels {
			danger.from = j.steps[0].Start
		} else if pod := j.podOf(began); pod != nil {
			danger.from = min(ended, pod.deleted)
		}
	case began.Key == 0:
		seen = began.At // a count does not say which piece is left, and a lock may be held for good
	}
	overdue := func(at time.Duration) bool { return at-began.At > w.patience() }
	switch {
	case danger.to < j.steps[0].Start:
	case overdue(min(danger.from, seen)) && (began.Key != 0 || w.Way != timeline.ByCount):
		w.noisy = true
		w.doubt("goes unfinished where nothing disrupts it, or takes longer than it was waited for: count its failures as finished, or raise settle")
	case danger.to == never && due:
		w.running++
	case danger.to == never, !due && w.travels:
	case w.travels && !overdue(seen):
		w.doubt("had not all finished after %s, and can take %s: raise settle", seconds(w.Settle), seconds(w.longest))
	default:
		cutAt := w.ledger.ended(began)
		if pod := j.podOf(began); cutAt == never && (pod == nil || overdue(pod.deleted)) {
			cutAt = began.At // the pod that accepted it is not the one that lost it
		}
		w.casualties = append(w.casualties, j.casualty(timeline.WorkLost, began, cutAt))
	}
}

// lastStop is when the last pod ended that a step removed, or the last step's action if that is later.
func (j *judge) lastStop() time.Duration {
	at := j.steps[len(j.steps)-1].Acted
	for _, p := range j.pods {
		if p.endedIn != nil {
			at = max(at, min(p.ended(), p.gone, j.end()))
		}
	}
	return at
}

// workCovered reports whether a pod had work to lose when it learnt that it must stop, if any pod stopped.
func (j *judge) workCovered(w *work) bool {
	stopped := slices.DeleteFunc(slices.Clone(j.pods), func(p *life) bool { return p.endedIn == nil })
	return len(stopped) == 0 || slices.ContainsFunc(stopped, func(pod *life) bool {
		told := min(pod.stopBegan(), pod.gone)
		if c := pod.server; c.Hook != "" && !strings.HasPrefix(c.Hook, "sleep") {
			told = pod.deleted
		}
		return slices.ContainsFunc(w.pieces, func(p *piece) bool {
			if !p.paired() || p.finished[0].At < told-3*jitter || p.begun[0].At > pod.ended() {
				return false
			}
			on := j.podOf(p.begun[0])
			return on == pod || on == nil && w.Way == timeline.ByAsking || p.finished[0].Pod == pod.Name
		})
	})
}

// casualty is what went wrong with a piece, at the mark that shows where.
type casualty struct {
	kind timeline.Kind
	timeline.Mark
	// pod is nil for one that has no timeline, or is not known.
	pod  *life
	step *step
}

func (j *judge) casualty(kind timeline.Kind, mark timeline.Mark, cutAt time.Duration) casualty {
	m := casualty{kind: kind, Mark: mark, pod: j.podOf(mark)}
	if m.pod != nil {
		m.Pod, cutAt = m.pod.Name, min(cutAt, m.pod.deleted)
	}
	if m.step = j.stepAt(cutAt); m.step == j.rest {
		m.step = j.steps[0]
	}
	return m
}

func (j *judge) podOf(mark timeline.Mark) *life {
	if i := slices.IndexFunc(j.pods, func(p *life) bool { return p.Name == mark.Pod }); i >= 0 {
		return j.pods[i]
	}
	return j.podAt(mark.Backend, mark.At)
}
