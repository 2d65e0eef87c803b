package diagnose

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// dueOrder is a bucket sort of attempts by when they were due, which keeps ties in order. Each time is
// counted, and then each attempt is put. A general stable sort took longer than all the rules.
type dueOrder struct {
	shift int
	// next has each bucket's size and, once there is room, where its next attempt goes.
	next     []int32
	attempts []Attempt
}

func newDueOrder(attempts int, end time.Duration) *dueOrder {
	const perBucket = 4
	end = max(0, end)
	shift := bits.Len64(uint64(end) / uint64(1+attempts/perBucket))
	return &dueOrder{shift: shift, next: make([]int32, end>>shift+1)}
}

func (o *dueOrder) bucket(due time.Duration) *int32 {
	return &o.next[min(max(0, int(due>>o.shift)), len(o.next)-1)]
}

func (o *dueOrder) count(due time.Duration) {
	*o.bucket(due)++
}

func (o *dueOrder) makeRoom() {
	var total int32
	for i, size := range o.next {
		o.next[i], total = total, total+size
	}
	o.attempts = make([]Attempt, total)
}

func (o *dueOrder) put(a Attempt) {
	next := o.bucket(a.Due)
	o.attempts[*next] = a
	*next++
}

func (o *dueOrder) sorted() []Attempt {
	var from int32
	for _, to := range o.next {
		slices.SortStableFunc(o.attempts[from:to], func(a, b Attempt) int { return cmp.Compare(a.Due, b.Due) })
		from = to
	}
	return o.attempts
}
