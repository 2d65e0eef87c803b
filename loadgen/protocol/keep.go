package protocol

import (
	"sync/atomic"

	"lastcall/timeline"
)

const (
	// maxKept bounds how much of an answer checks and captures see.
	maxKept = 4 << 20
	// Every call may keep ownKept. Beyond that, all calls share sharedKept, so that answers with no
	// end cannot take all the sender's memory.
	ownKept, sharedKept = 16 << 10, 256 << 20
)

var sharedInUse atomic.Int64

// keeper accounts for what one call keeps of its answer.
type keeper struct {
	check        *check
	size, shared int64
	// starved says that the rest of the answer was thrown away.
	starved bool
}

// claim reports whether n more bytes may be kept.
func (k *keeper) claim(n int) bool {
	if k.size += int64(n); k.size > ownKept && !k.starved {
		k.shared += int64(n)
		k.starved = sharedInUse.Add(int64(n)) > sharedKept
	}
	return !k.starved
}

// release ends the call. Text that was found in a part of the answer is in the whole, but any other
// judgement of a part says nothing of the service.
func (k *keeper) release(record *timeline.Request) {
	if k.starved && (record.Outcome == timeline.BadContent || record.Outcome == timeline.OK && (k.check.matches != nil || len(k.check.captures) > 0)) {
		record.Outcome, record.Detail = timeline.Unsent, "too many large answers are being checked at once"
	}
	if k.shared > 0 {
		sharedInUse.Add(-k.shared)
	}
	*k = keeper{}
}
