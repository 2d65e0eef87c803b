package drill

import (
	"net/http"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// statusSettleTime is how long a 4xx must last to count as the steady state, and not as a warm-up.
const statusSettleTime = 5 * time.Second

// baselineStatus follows the responses to a request that has no expected status.
type baselineStatus struct {
	// firstClientErrorAt and lastClientErrorAt span the 4xx responses that the load accepted.
	firstClientErrorAt, lastClientErrorAt time.Duration
	hasSucceeded                          bool
}

// add takes a request that was served.
func (s *baselineStatus) add(class *scenarios.Class, r *timeline.Request) {
	switch {
	case !class.Chain[r.Link].Expect.AsAtRest:
	case r.Status < http.StatusBadRequest:
		s.hasSucceeded = true
	case s.firstClientErrorAt == 0:
		s.firstClientErrorAt = r.End
		fallthrough
	default:
		s.lastClientErrorAt = max(s.lastClientErrorAt, r.End)
	}
}

// findSteadyState reports whether the status has settled by time now, and gives the end of the warm-up if there was one.
func (s *baselineStatus) findSteadyState(now time.Duration) (warmUpEnd time.Duration, isSettled bool) {
	if s.hasSucceeded {
		return s.lastClientErrorAt, true
	}
	return 0, s.firstClientErrorAt == 0 || now-s.firstClientErrorAt >= statusSettleTime
}
