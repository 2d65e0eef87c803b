package loadgen

import (
	"time"

	"lastcall/scenarios"
)

// DefaultRate is how many times a second a class with no rate is sent to each backend on a schedule.
func DefaultRate(c scenarios.Class) float64 {
	switch {
	case c.Stream:
		return streamRate
	case c.Long:
		return 0
	}
	return 2 * shortRate
}

// Tracked is about the most entries that one Load puts in a node's connection tracking.
func Tracked(freshRate float64, open, backends int) int {
	// The kernel keeps an entry for these many seconds after an orderly close, and after a reset.
	const afterClose, afterReset = 120, 10
	const mostClosed = orderlyBurst + afterClose*orderlyRate
	probes := min(maxProbeRate, probesPerBackend*backends) + min(backends, mostChanging+mostSteady)*int(time.Second/denseInterval)
	return min(mostClosed, int(afterClose*freshRate)) + afterReset*(int(freshRate)+probes) + open
}
