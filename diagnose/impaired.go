package diagnose

import (
	"fmt"
	"slices"

	"lastcall/timeline"
)

var clusterWatches = []timeline.Source{timeline.FromPods, timeline.FromEndpoints, timeline.FromEvents}

// readOwnFaults finds where lastcall or the cluster failed, so that the service is not blamed for that.
func (j *judge) readOwnFaults() {
	for _, e := range j.events {
		switch {
		case e.Kind == timeline.Impaired:
			j.impairments = append(j.impairments, e)
		case j.blinds(e) && slices.Contains(clusterWatches, e.Source):
			s := j.stepAt(e.At)
			s.unwatched = min(s.unwatched, e.At)
		}
	}
}

func (j *judge) blinds(e timeline.Event) bool {
	return e.Kind == timeline.Blind && len(j.steps) > 0 && e.At > j.Setup.Healthy
}

func (j *judge) checkBlindness() {
	for _, e := range j.events {
		if j.blinds(e) {
			j.stepAt(e.At).markUnreliable(fmt.Sprintf("Records from the %s were lost: %s.", e.Source, e.Text))
		}
	}
}

// excusedByImpairment reports whether lastcall itself may have made requests fail or wait in a span, and then doubts the step.
func (j *judge) excusedByImpairment(s *step, during span) bool {
	for i := range j.impairments {
		if e := &j.impairments[i]; during.from <= e.At && during.to >= e.At-e.Within {
			s.markUnreliable(e.Text)
			return true
		}
	}
	return false
}
