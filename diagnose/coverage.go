package diagnose

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"lastcall/criteria"
	"lastcall/timeline"
)

// coveredWithin is how near to a moment a pod must have had traffic for that moment to count as tested.
const coveredWithin = 1500 * time.Millisecond

// checkCoverage doubts a step in which some pod did not have the traffic that would have shown a fault.
func (j *judge) checkCoverage() {
	touched := map[*step]bool{}
	for _, p := range j.pods {
		touched[p.bornIn], touched[p.endedIn] = true, true
		lacks := j.route.lacksInService(p)
		p.covered = lacks == ""
		if s := p.bornIn; s != nil && len(p.listings) > 0 && !p.covered && s.End != 0 {
			s.doubt(fmt.Sprintf("The new pod %s was not covered: it had no %s.", p.Name, lacks))
		} else if s != nil && len(p.listings) == 0 && p.deleted == never && s.Settled != 0 {
			s.doubt(fmt.Sprintf("The new pod %s was not covered: the %s never listed it.", p.Name, j.route.lister))
		}
		if s := p.endedIn; s != nil && !s.Hurts && s.End != 0 && p.listedAt(p.deleted-time.Second/2) {
			if lacks := j.route.lacksAtStop(p); lacks != "" {
				p.covered = false
				s.doubt(fmt.Sprintf("The old pod %s was not covered: %s.", p.Name, lacks))
			}
		}
	}
	for _, s := range j.steps {
		if s.End != 0 && !touched[s] && s.Kind != "outage" && s.Stalled == "" {
			s.doubt(sentence(s.Label + " neither stopped nor started any of the workload's pods"))
		}
	}
}

func (j *judge) lacksInService(p *life) string {
	// In a step that has failed, a finding accounts for the failed requests.
	hasFailed := p.bornIn != nil && len(p.bornIn.failed) > 0
	for i, class := range j.Setup.Classes {
		if !class.Imported && !slices.ContainsFunc(p.attempts, func(a *Attempt) bool {
			return a.Conn != timeline.Probe && a.Class == i && (a.Outcome == timeline.OK || hasFailed && a.failed())
		}) {
			return "successful " + class.Name + " request"
		}
	}
	return ""
}

func (j *judge) lacksAtStop(p *life) string {
	if p.lastRouted < p.deleted-coveredWithin {
		return "no new connection reached it just before its deletion"
	}
	if p.exitUnseen() {
		return unseenExit
	}
	// A server that sends kept-alive clients away cannot be given more on those connections.
	keptUntil := min(p.stopBegan(), j.forgotten(p))
	if !slices.ContainsFunc(p.attempts, func(a *Attempt) bool { return a.Reused }) || slices.ContainsFunc(p.attempts, func(a *Attempt) bool {
		return a.Conn == timeline.KeptAlive && a.End >= p.deleted-coveredWithin && a.End < keptUntil && (a.LastOnConn || a.Outcome != timeline.OK)
	}) || keptUntil == never {
		keptUntil = p.deleted
	}
	for i, class := range j.Setup.Classes {
		if class.Imported {
			continue
		}
		for _, conn := range []timeline.Conn{timeline.Fresh, timeline.KeptAlive} {
			since := time.Duration(0)
			if conn == timeline.KeptAlive {
				since = keptUntil - coveredWithin
			} else if class.Long && !class.Stream {
				since = p.deleted - coveredWithin
			}
			had := func(conn timeline.Conn, since time.Duration) bool {
				return slices.ContainsFunc(p.attempts, func(a *Attempt) bool { return a.Class == i && a.Conn == conn && a.End >= since })
			}
			inTurn := class.Long && p.takesFewLongs() && had(conn, 0) && (had(timeline.Fresh, since) || had(timeline.KeptAlive, since))
			if !had(conn, since) && !inTurn {
				return fmt.Sprintf("it had no %s request on a %s connection as it stopped", class.Name, conn)
			}
		}
	}
	return ""
}

const unseenExit = "its exit was not seen"

// exitUnseen is for an old pod. One that was deleted before its step settled is gone, even if that was not seen.
func (p *life) exitUnseen() bool {
	return (p.gone != never || p.deleted < p.endedIn.Settled) && p.server.code == nil || p.server.reason == unknownReason
}

// checkUnanswered doubts a step that gave up waiting for a request, whose own timeout is longer than the step's.
func (j *judge) checkUnanswered() {
	overdue := map[*timeline.Class]time.Duration{}
	for _, a := range j.abandoned {
		if a.class == probes || a.class.Stream || a.class.Imported || a.step.End == 0 {
			continue
		}
		if overdue[a.class] == 0 {
			overdue[a.class] = criteria.OverdueAfter(slices.Max(append(j.latencies(a.ClassName, nil), 0)))
		}
		if a.step.Settled-a.Sent > overdue[a.class] {
			a.step.doubt(fmt.Sprintf("A %s request was long overdue when the run ended: give its class a timeout below the step's.", a.ClassName))
		}
	}
}

// takesFewLongs holds for a server with so few workers that the kinds of long request take turns.
func (p *life) takesFewLongs() bool {
	const few = 2
	running := 0
	for _, a := range p.attempts {
		if a.class.Long && (span{a.Sent, a.End}).holds(p.deleted) {
			running++
		}
	}
	return running <= few
}

// notTested lists what a pass does not show.
func (j *judge) notTested() []string {
	gaps := []string{}
	for _, evidence := range j.Setup.Lacked {
		gaps = append(gaps, "with "+evidence+".")
	}
	if len(j.steps) == 0 {
		return gaps
	}
	if gap := j.describeUntestedDrain(); gap != "" {
		gaps = append(gaps, gap)
	}
	for i, class := range j.Setup.Classes {
		if class.Imported {
			gaps = append(gaps, "the "+class.Name+" requests on each pod: their pods are inferred from timing.")
			continue
		}
		refused := func(a *Attempt) bool { return a.Class == i && a.Fate == Served && a.Status >= http.StatusBadRequest }
		if a := firstAdmitted(j.all, refused); a != nil {
			gaps = append(gaps, fmt.Sprintf("a %s request that succeeds: status %d counted as served.", class.Name, a.Status))
		}
	}
	return append(gaps, j.route.untested)
}
