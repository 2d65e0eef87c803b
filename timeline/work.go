package timeline

import (
	"regexp"
	"time"
)

// Way is how the end of background work shows.
type Way string

// The ways.
const (
	ByAsking Way = "ask"
	// ByIDs pairs log lines by an id, over all pods. ByCount pairs them in order, within one container.
	ByIDs     Way = "log ids"
	ByCount   Way = "log count"
	ByCommand Way = "command"
)

// Work is a sort of background work.
type Work struct {
	Name        string `json:"name"`
	Way         Way    `json:"way"`
	ExactlyOnce bool   `json:"exactlyOnce,omitempty"`
	// Settle is the longest wait for the work after the last step.
	Settle time.Duration `json:"settle"`
}

// MarkKind is a sort of Mark.
type MarkKind string

// What is seen of one piece of work. For a command, the piece is the whole.
const (
	WorkBegun    MarkKind = "begun" // accepted or started
	WorkFinished MarkKind = "finished"
	// These are the last word on a piece that was asked about: that it is not finished, or none. Text: the answer
	WorkPending    MarkKind = "pending"
	WorkUnanswered MarkKind = "unanswered"
)

// What is known of the watch on the work.
const (
	LogOpened   MarkKind = "log-opened" // for every Work
	LogEnded    MarkKind = "log-ended"  // for every Work: the container ended, and all that it wrote was read
	WorkUnseen  MarkKind = "unseen"     // for every Work: marks may be missing. Text: why
	WorkSettled MarkKind = "settled"    // the wait for the Work is over
)

// Mark is a sign of background work.
type Mark struct {
	At   time.Duration `json:"at"`
	Kind MarkKind      `json:"kind"`
	// Work indexes Setup.Work.
	Work int `json:"work,omitempty"`
	// Key is equal for marks of the same piece. ID is its name, if that can be shown.
	Key uint64 `json:"key,omitempty"`
	ID  string `json:"id,omitempty"`
	// Log numbers the run of a container that wrote it, from 1. Pod is that container's.
	Log int    `json:"log,omitempty"`
	Pod string `json:"pod,omitempty"`
	// Backend is the address that accepted it.
	Backend string `json:"backend,omitempty"`
	Text    string `json:"text,omitempty"`
}

// What became of a piece of work. These are inferred. Text: the Work's name, and the piece's ID.
const (
	WorkLost  Kind = "work-lost"
	WorkCut   Kind = "work-cut"
	WorkTwice Kind = "work-twice"
)

var plainID = regexp.MustCompile(`^[\w.:/#-]{1,64}$`)

// ShownID leaves out an id that may be more than a name, such as a signed URL.
func ShownID(id string) string {
	if plainID.MatchString(id) {
		return id
	}
	return ""
}
