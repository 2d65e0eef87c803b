package loadgen

import (
	"strconv"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// baselineStatus learns the steady-state status of a request that has no expected status. A 2xx is always
// accepted. Another status is accepted only if the service has never done better, since a 404 that later
// becomes a 200 was a warm-up. Load.mu guards it.
type baselineStatus struct {
	// status is the latest one outside 2xx from before the load was armed.
	status int
	// hasSucceeded says that the steady state is 2xx.
	hasSucceeded bool
	// warmingUp has the backends that gave status before the load was armed, and no 2xx since.
	warmingUp map[*backend]bool
}

// accept reports whether a status from backend b is the steady-state one, and learns from it.
func (s *baselineStatus) accept(status int, b *backend, isArmed bool) bool {
	if status/100 == 2 {
		// After arming, a 2xx from a new backend may be a new release's, and says nothing of the old one.
		s.hasSucceeded = s.hasSucceeded || !isArmed || s.warmingUp[b]
		delete(s.warmingUp, b)
		return true
	}
	if isArmed {
		return status == s.status && (!s.hasSucceeded || s.warmingUp[b])
	}
	hasChanged := s.status != 0 && s.status != status
	s.status, s.warmingUp[b] = status, true
	return !s.hasSucceeded && !hasChanged
}

// checkBaselineStatus marks a response as BadStatus if its class expects the baseline's status and it has another.
// Load.mu is held.
func (c *class) checkBaselineStatus(record *timeline.Request, b *backend, isArmed bool) {
	applies := record.Outcome == timeline.OK && c.Chain[record.Link].Expect.AsAtRest && c.Protocol != scenarios.GRPC
	if applies && !c.baseline.accept(record.Status, b, isArmed) {
		record.Outcome, record.Detail = timeline.BadStatus, "HTTP "+strconv.Itoa(record.Status)
	}
}
