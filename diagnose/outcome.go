package diagnose

import (
	"slices"
	"time"

	"lastcall/timeline"
)

// failedAt is the moment that an attempt tells of. For a dial that got nowhere, that is its start.
func (a *Attempt) failedAt() time.Duration {
	return failedAt(a.Request, a.Measures)
}

func failedAt(r *timeline.Request, m timeline.Measures) time.Duration {
	if !r.Connected {
		return m.Sent
	}
	return m.End
}

// cut reports whether the server had the connection, and it ended with no whole answer.
func (a *Attempt) cut() bool {
	return a.mishap >= cutShort || a.Connected && slices.Contains([]timeline.Outcome{
		timeline.Reset, timeline.Closed, timeline.Truncated, timeline.StreamCut, timeline.Timeout,
	}, a.Outcome)
}

// wrongAnswer reports whether the server gave a whole answer, but not a good one.
func (a *Attempt) wrongAnswer() bool {
	return a.mishap == notInferred && (a.Outcome == timeline.BadStatus || a.Outcome == timeline.BadContent)
}

// turnedAway reports whether a new connection never got as far as the application.
func (a *Attempt) turnedAway() bool {
	if a.mishap != notInferred {
		return a.mishap == foundClosed
	}
	return !a.Connected || !a.Reused && !a.Answered && a.cut() && (a.Unread || a.End-a.Sent <= roundTripTime && a.Outcome == timeline.Reset)
}

func (a *Attempt) failed() bool {
	return a.Outcome != timeline.OK && a.Outcome != timeline.Abandoned && a.Outcome != timeline.Unsent
}
