package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"lastcall/timeline"
)

func (j *judge) result() *Result {
	j.sortGroups()
	result := &Result{
		SchemaVersion: SchemaVersion, Scenario: j.Header.Scenario, Workload: j.Setup.Workload, Started: j.Header.Started,
		Findings: []Finding{}, Classes: j.classResults(), Steps: []Step{}, Pods: []Pod{}, NotTested: j.notTested(),
		Command: j.Header.Command, Changes: append([]string{}, j.Setup.Changes...), Events: j.timeline(),
		PodsInferred: j.proxied(), Requests: j.count(func(*Form) bool { return true }),
	}
	for _, s := range j.Setup.Senders {
		result.Senders = append(result.Senders, Sender{s.Node, millis(s.Offset), millis(s.Within)})
	}
	for _, g := range j.groups {
		result.Findings = append(result.Findings, j.finding(g))
	}
	for _, s := range j.steps {
		result.Steps = append(result.Steps, j.stepResult(s))
	}
	for _, p := range j.pods {
		result.Pods = append(result.Pods, p.result(j.count(func(f *Form) bool { return f.pod == p })))
	}
	j.addWork(result)
	result.Timings.DisruptionMs = millis(disruptionTime(j.steps))
	if end := j.End; end != nil {
		result.Timings.TotalMs = millis(end.At)
		result.Timings.ClusterMs, result.Timings.DeployMs = millis(cmp.Or(end.Cluster, never)), millis(cmp.Or(end.Deploy, never))
	}
	if j.conclude(result); result.Verdict == Pass {
		result.SurvivableLagMs = millis(j.survivableLag())
	}
	// This moves the attempts that the pods and groups point to, so it comes last.
	result.Attempts = slices.DeleteFunc(j.all, func(a Attempt) bool { return a.Fate == "" })
	return result
}

// count counts the attempts of some forms.
func (j *judge) count(wanted func(*Form) bool) (c Counts) {
	for _, f := range j.tallied {
		switch n := f.count; {
		case !wanted(f):
		case f.Fate == Served:
			c.OK += n
		case f.Fate == Retryable:
			c.Retryable += n
		case f.Fate != Lost:
			c.Abandoned += n
		case f.pod != nil:
			c.LostWithPod += n
			fallthrough
		default:
			c.Lost += n
		}
	}
	c.Sent = c.OK + c.Retryable + c.Lost
	return c
}

func (j *judge) classResults() []Class {
	classes, counts := []Class{}, func(class *timeline.Class) Counts { return j.count(func(f *Form) bool { return f.class == class }) }
	for i := range j.Setup.Classes {
		class := &j.Setup.Classes[i]
		result := Class{Name: class.Name, Requests: counts(class), Imported: class.Imported}
		if len(class.Links) > 0 {
			result.Request = class.Links[0].Label
		}
		if took := j.latencies(class.Name, nil); len(took) > 0 {
			result.P50Ms, result.P99Ms, result.MaxMs = millis(quantile(took, 0.5)), millis(quantile(took, 0.99)), millis(slices.Max(took))
		}
		classes = append(classes, result)
	}
	if failed := counts(probes); failed.Sent > 0 {
		classes = append(classes, Class{Name: probes.Name, Request: "connect", Requests: failed})
	}
	return classes
}

func (p *life) result(counts Counts) Pod {
	c := p.server
	pod := Pod{
		Name: p.Name, IP: p.IP, Node: p.Node, Revision: p.Revision, Role: "steady", Covered: p.covered, Requests: counts,
		CreatedMs: millis(p.created), ListeningMs: millis(p.listening), ReadyMs: millis(p.ready), FirstRoutedMs: millis(p.firstRouted),
		DeletedMs: millis(p.deleted), EndpointRemovedMs: millis(p.removed(timeline.EndpointReady, timeline.EndpointRemoved)),
		RegisteredMs: millis(p.first(timeline.Registered, "", 0)), DeregisteredMs: millis(p.removed(timeline.Registered, timeline.Deregistered)),
		PreStopMs: millis(c.preStop),
		SignalMs:  millis(c.signal), SignalInferred: c.signalInferred, ListenerClosedMs: millis(p.closed), LastRoutedMs: millis(p.lastRouted),
		DeadlineMs: millis(c.deadline), ExitMs: millis(c.exit), ExitCode: c.code, Restarts: len(p.restarts),
	}
	if i := slices.IndexFunc(p.containers, func(c *container) bool { return c.killed }); i >= 0 {
		pod.KilledMs = millis(min(p.containers[i].kill, p.containers[i].exit))
	}
	if p.endedIn != nil {
		pod.Role, pod.Shutdown = "old", p.shutdown()
	} else if p.bornIn != nil {
		pod.Role = "new"
	}
	return pod
}

// timeline has the recorded events, less the kills that were not, and with what was inferred.
func (j *judge) timeline() []timeline.Event {
	events := slices.DeleteFunc(slices.Clone(j.events), func(e timeline.Event) bool { return e.Kind == timeline.Kill })
	for _, p := range j.pods {
		for _, c := range p.containers {
			inferred := timeline.Event{Source: timeline.Inferred, Within: time.Second, Pod: p.Name, Container: c.Name}
			if c.signalInferred {
				inferred.At, inferred.Kind = c.signal, timeline.Signal
				events = append(events, inferred)
			}
			if c.killed && c.kill != never {
				events = append(events, *p.find(timeline.Kill, c.Name, c.kill))
			} else if c.killed {
				inferred.At, inferred.Kind = min(c.deadline, c.exit), timeline.Kill
				events = append(events, inferred)
			}
		}
	}
	slices.SortStableFunc(events, func(a, b timeline.Event) int { return cmp.Compare(a.At, b.At) })
	return events
}

// addWork puts each casualty in the result, and on its pod's timeline.
func (j *judge) addWork(result *Result) {
	for _, w := range j.work {
		sum := Work{Name: w.Name, Pieces: []WorkPiece{}}
		if w.Way != timeline.ByCommand {
			sum.Begun, sum.Finished, sum.Running = &w.begun, &w.finished, &w.running
		}
		for _, m := range w.casualties {
			sum.Pieces = append(sum.Pieces, WorkPiece{strings.TrimPrefix(string(m.kind), "work-"), m.ID, m.Pod, millis(m.At)})
			result.Events = append(result.Events, timeline.Event{
				At: m.At, Within: jitter, Kind: m.kind, Source: timeline.Inferred, Pod: m.Pod, Text: strings.TrimSpace(w.Name + " " + m.ID),
			})
		}
		if w.running > 0 {
			result.NotTested = append(result.NotTested, fmt.Sprintf("the end of %s of %q, still running when the run ended.", Counted(w.running, "piece"), w.Name))
		}
		result.Work = append(result.Work, sum)
	}
	slices.SortStableFunc(result.Events, func(a, b timeline.Event) int { return cmp.Compare(a.At, b.At) })
}

// disruptionTime is never unless every step settled.
func disruptionTime(steps []*step) (total time.Duration) {
	if len(steps) == 0 {
		return never
	}
	for _, s := range steps {
		if s.Settled == 0 {
			return never
		}
		total += s.Settled - s.Start
	}
	return total
}

func millis(d time.Duration) *float64 {
	if d.Abs() >= never/2 {
		return nil
	}
	return new(float64(d.Microseconds()) / 1000)
}
