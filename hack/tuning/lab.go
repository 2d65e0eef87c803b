package main

import (
	"context"
	"log"
	"sync"
	"time"

	"lastcall/fixtures"
)

// lab runs commands on one cluster. A run is mostly waiting, and its cost is in starting pods, so
// starts are spaced and any number may be under way.
type lab struct {
	cluster fixtures.Cluster
	out     string
	runs    int
	gap     time.Duration

	mu   sync.Mutex
	next time.Time
}

// do times a command that deploys the service some number of times.
func (l *lab) do(ctx context.Context, deploys int, command, dir string, args ...string) (fixtures.Outcome, time.Duration, error) {
	l.mu.Lock()
	wait := max(0, time.Until(l.next))
	l.next = time.Now().Add(wait + time.Duration(deploys)*l.gap)
	l.mu.Unlock()
	select {
	case <-time.After(wait):
	case <-ctx.Done():
		return fixtures.Outcome{}, 0, ctx.Err()
	}
	began := time.Now()
	outcome, err := l.cluster.Do(ctx, command, dir, args...)
	took := time.Since(began)
	log.Printf("%s %s: status %d after %.0f s", command, dir, outcome.Status, took.Seconds())
	return outcome, took, err
}
