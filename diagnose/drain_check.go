package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"lastcall/timeline"
)

const (
	// minLongLatency is the least that a request which is declared long must take.
	minLongLatency = 100 * time.Millisecond
	skipAdvice     = "or --skip-drain-check to accept a pass without that evidence."
)

// drainMethodNames has the words for each method in sentences and tables.
var drainMethodNames = map[timeline.DrainMethod]string{
	timeline.PartialHeader: "partial header", timeline.PartialBody: "partial body", timeline.Burst: "burst",
	timeline.DependencyDelay: "delayed dependency", timeline.LongRequest: "long request", timeline.ShortRequest: "short request",
}

// DescribeDrainMethod returns the words for a value of Shutdown.DrainMethod.
func DescribeDrainMethod(method string) string {
	return drainMethodNames[timeline.DrainMethod(method)]
}

func (j *judge) requiresDrainEvidence() bool {
	return j.Setup.DrainCheck != nil && !j.Setup.DrainCheck.Skip
}

// checkDrain makes a step that has not failed inconclusive, unless each of its old pods was seen to drain.
func (j *judge) checkDrain() {
	if !j.requiresDrainEvidence() {
		return
	}
	d := drainAnalyzer{j}
	for _, p := range j.oldPods() {
		s := p.endedIn
		if s.End == 0 || len(s.failed) > 0 || !p.listedAt(p.deleted-time.Second/2) {
			continue
		}
		for i, class := range j.Setup.Classes {
			if usual, isKnown := j.usual[i]; class.Long && isKnown && usual < minLongLatency {
				s.doubt(fmt.Sprintf("The %s request takes only %s, so it does not test draining. Pass --long with a request that takes %s or more, "+
					"or with your slowest request's duration, such as --long 10s.", class.Name, milliseconds(usual), seconds(minLongLatency)))
			}
		}
		if reason := d.explainMissingEvidence(p); reason != "" {
			s.doubt(reason)
		}
	}
}

// explainMissingEvidence returns "" if the pod has enough evidence of draining.
func (d drainAnalyzer) explainMissingEvidence(p *life) string {
	evidence, declared := p.drain.evidence, d.getLongDuration()
	// A server with one worker may have accepted the request well before the stop.
	if evidence != nil && evidence.duration >= declared && evidence.afterStop >= declared/3 {
		return ""
	}
	summary := "Draining was not shown: no request was in flight as a pod stopped and then succeeded."
	if declared > 0 {
		summary = fmt.Sprintf("Draining was not shown for a request of %s.", seconds(declared))
	}
	var details []string
	for _, control := range d.DrainControls {
		outcome := control.Failure
		if outcome == "" {
			outcome = p.describeUnprovenMethod(control.Method)
		}
		details = append(details, drainMethodNames[control.Method]+": "+outcome)
	}
	if len(details) > 0 {
		summary += " " + sentence(strings.Join(details, "; "))
	}
	return summary + " Pass --long with a request that takes a few seconds (--long /reports/slow), " + skipAdvice
}

// describeUnprovenMethod says why a method that passed its control gave no evidence on this pod.
func (p *life) describeUnprovenMethod(method timeline.DrainMethod) string {
	var last *Attempt
	for _, a := range p.drain.partials {
		if a.Method == method && a.failed() && !a.Unread {
			last = a
		}
	}
	switch {
	case last == nil:
		return "no request lasted long enough"
	case last.Released:
		return "the server waited for it and then rejected it"
	}
	return "the server closed the connection, as some do while they drain correctly"
}

// describeUntestedDrain says what a pass does not show of draining, or returns "".
func (j *judge) describeUntestedDrain() string {
	pods, shortest := j.oldPods(), never
	hasLong := slices.ContainsFunc(j.Setup.Classes, func(c timeline.Class) bool { return c.Long })
	for _, p := range pods {
		if evidence := p.drain.evidence; evidence != nil {
			if evidence.method == timeline.LongRequest || j.getLongDuration() > 0 {
				return ""
			}
			shortest = min(shortest, evidence.afterStop)
		}
	}
	hasFailedLong := slices.ContainsFunc(j.tallied, func(f *Form) bool { return f.class.Long && f.Fate == Lost })
	switch {
	case len(pods) == 0 || hasFailedLong:
		return ""
	case shortest != never:
		return fmt.Sprintf("draining for longer than %s: give your slowest request's duration, as in --long 10s.", seconds(shortest))
	case j.requiresDrainEvidence():
		return "" // a finding or a reason says so
	case hasLong:
		return "draining, as every long request had ended by the stop signal (give --long a slower one)."
	}
	return "draining of requests that are still running at the stop signal (--long)."
}
