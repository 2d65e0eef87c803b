// Package registry follows a service's instances in a service registry. It has a file for each kind,
// and runs in the sender, so it knows nothing of Kubernetes.
package registry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"lastcall/scenarios"
)

const (
	readInterval = 50 * time.Millisecond
	// retryInterval is slow enough not to trip a limit on logins at once.
	retryInterval = 500 * time.Millisecond
	// Patience is how long a registry may go unread before that is a Problem.
	Patience = 2 * time.Second
)

// reader gives the instances that a caller would choose from now.
type reader func(context.Context) ([]Instance, error)

var kinds = map[scenarios.RegistryKind]func(*api) reader{
	scenarios.Nacos:  readNacos,
	scenarios.Consul: readConsul,
	scenarios.Eureka: readEureka,
}

// Instance is one entry of a registry.
type Instance struct {
	// Host is an address or a name.
	Host string
	Port int
	// Age is how long it had been registered when it was first shown, where a registry shows entries late.
	Age time.Duration
}

// Listing is a change in what a registry lists. It happened at most Within before At.
type Listing struct {
	At, Within time.Duration
	Instances  []Instance
	// Problem is why the registry has not been read for Within. Instances then means nothing.
	Problem string
}

type reading struct {
	began, ended time.Duration
	instances    []Instance
	err          error
}

// Follow calls tell with the first listing and each change, until ctx ends. While the registry cannot
// be read, it tells of that again and again.
func Follow(ctx context.Context, spec scenarios.Registry, now func() time.Duration, tell func(Listing)) {
	server := newAPI(spec)
	defer server.client.CloseIdleConnections()
	readings := make(chan reading)
	go poll(ctx, kinds[spec.Kind](server), now, readings)

	var (
		last    reading
		failure error
		current bool
	)
	for overdue := time.NewTimer(Patience); ; {
		select {
		case <-ctx.Done():
			return
		case <-overdue.C:
			at := now()
			tell(Listing{At: at, Within: at - last.began, Problem: fmt.Sprint(cmp.Or(failure, errSilent))})
			current = false
			overdue.Reset(Patience)
		case r := <-readings:
			if failure = r.err; failure != nil {
				continue
			}
			if !current || !slices.EqualFunc(r.instances, last.instances, func(a, b Instance) bool { return compare(a, b) == 0 }) {
				tell(Listing{At: r.ended, Within: r.ended - last.began, Instances: r.instances})
			}
			last, current = r, true
			overdue.Reset(Patience)
		}
	}
}

func poll(ctx context.Context, read reader, now func() time.Duration, readings chan<- reading) {
	for {
		r, next := reading{began: now()}, time.After(readInterval)
		r.instances, r.err = read(ctx)
		if r.ended = now(); r.err != nil {
			next = time.After(retryInterval)
		}
		slices.SortFunc(r.instances, compare)
		select {
		case readings <- r:
		case <-ctx.Done():
			return
		}
		select {
		case <-next:
		case <-ctx.Done():
			return
		}
	}
}

func compare(a, b Instance) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port))
}
