package drill

import (
	"fmt"
	"time"

	"lastcall/timeline"
)

const (
	// A load of heavyRate requests a second must keep to its schedule for heavyRest before the first disruption.
	heavyRate, heavyRest = 500, 2 * time.Second
	// A request that leaves behindBy after it was due is off its schedule.
	behindBy = 250 * time.Millisecond
	// saturated is the share of a node's time above which an answer may be late for want of it.
	saturated = 0.95
)

// strain is the signs that the machine cannot give what the scenario asks.
type strain struct {
	// behindAt is when a request was last late or unsent, and behind says how.
	behindAt time.Duration
	behind   string
	// saturatedAt is when a sender's node last had no time to spare.
	saturatedAt time.Duration
}

func (s *strain) see(r *timeline.Request) {
	if r.Outcome == timeline.Unsent {
		s.behindAt, s.behind = max(s.behindAt, r.Sent), "could not send some requests: "+r.Detail
	} else if late := r.Sent - r.Due; late > behindBy && r.Sent > s.behindAt {
		s.behindAt, s.behind = r.Sent, fmt.Sprintf("sends requests %s late", late.Round(10*time.Millisecond))
	}
}

// checkStrain reports whether the load has kept to its schedule, and gives an error once it is no use waiting. t.mu is held.
func (d *Drill) checkStrain(began time.Duration) (steady bool, err error) {
	t, rate := d.traffic, d.plan.each(1, d.setup.Replicas).rate
	heavy, unsent := rate >= heavyRate, t.lastFailure.Outcome == timeline.Unsent && t.at-t.failedAt < heavyRest
	why := "lastcall's sender " + t.strain.behind
	switch timedOut := t.lastFailure.Outcome == timeline.Timeout && t.at-t.failedAt < heavyRest; {
	case heavy && timedOut && t.at-t.strain.saturatedAt < heavyRest:
		why = "requests time out while the sender's node has no CPU to spare"
	case unsent, heavy && t.at-t.strain.behindAt < heavyRest && t.strain.behindAt > 0:
	default:
		return !heavy || t.at-began >= heavyRest, nil
	}
	if limit := d.plan.DeployTimeout / waitForErrors; t.at-began > limit {
		return false, fmt.Errorf("this machine cannot give the load that the scenario asks for, so the service was not judged: after %s at rest, %s. "+
			"Lower the rate, or give the senders more nodes or cores", limit, why)
	}
	return false, nil
}
