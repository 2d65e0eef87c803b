package main

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"lastcall/drill"
)

const mostParallel = 16

// A run's share of the machine, in thirds of a core. A pass needs a sender that is never starved,
// and a fail only needs to see its loss: on 2 cores two healthy runs can starve each other, while
// three that fail do not.
const (
	sharesPerCore, passShare, failShare = 3, 6, 2
	// More cores do not give one kind node room for more pods.
	mostCores = 8
)

// schedule says how much of a capacity each scenario takes.
type schedule struct {
	capacity int64
	shares   []int64
}

// newSchedule goes by the cores unless parallel is set.
func newSchedule(plans []*drill.Plan, parallel, cores int) schedule {
	s := schedule{capacity: int64(sharesPerCore * min(cores, mostCores))}
	if parallel > 0 {
		s.capacity = int64(parallel)
	}
	for _, plan := range plans {
		share := int64(passShare)
		switch {
		case plan.NeedsWholeCluster():
			share = s.capacity
		case parallel > 0:
			share = 1
		case plan.ExpectFail:
			share = failShare
		}
		s.shares = append(s.shares, min(share, s.capacity))
	}
	return s
}

// run calls work for each scenario, the lightest first, and starts no more once ctx is done. It
// reports which of them had company.
func (s schedule) run(ctx context.Context, work func(i int)) (crowded []bool) {
	order := make([]int, len(s.shares))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(s.shares[a] - s.shares[b]) })
	var (
		room            = semaphore.NewWeighted(s.capacity)
		group           sync.WaitGroup
		started, active atomic.Int64
	)
	crowded = make([]bool, len(order))
	for _, i := range order {
		if room.Acquire(ctx, s.shares[i]) != nil {
			break
		}
		place, joined := started.Add(1), active.Add(1) > 1
		group.Go(func() {
			defer room.Release(s.shares[i])
			work(i)
			crowded[i] = joined || started.Load() > place
			active.Add(-1)
		})
	}
	group.Wait()
	return crowded
}
