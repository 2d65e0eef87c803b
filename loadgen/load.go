// Package loadgen sends open-loop load along a route, steers it so that every backend has traffic of
// every kind, and makes one record for each attempt. It knows nothing of Kubernetes.
package loadgen

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// Plan is what to send, and by which route.
type Plan struct {
	Classes []scenarios.Class
	Target  protocol.Target
	// Service is the address that picks a backend for each connection. Without one the load dials
	// the backends that were routed Lag ago.
	Service netip.AddrPort
	Lag     time.Duration
	// PerRequest picks a backend for each request, as a client that finds them itself does. So a kept-alive
	// connection is not used once the route has dropped its backend.
	PerRequest bool
	// Proxy is dialled in place of each backend. Every backend still brings its share of the load, but
	// the proxy spreads that as it likes, so no record names one.
	Proxy netip.AddrPort
	// Second marks a load that runs beside another. It leaves to that one the steered long requests
	// and the listeners' events.
	Second bool
	// Only sends the whole of a class's rate over one kind of connection, so that its cost can be measured.
	Only timeline.Conn
	// SenderCount is how many loads share the backends' capacity. Zero means one.
	SenderCount int
	// Drain is nil for a load with no drain check.
	Drain *DrainPlan
}

// Load is one run's traffic. Its methods are safe for concurrent use.
type Load struct {
	plan    Plan
	classes []*class
	now     func() time.Duration
	emit    func(timeline.Record)
	route   route
	orderly *rate.Limiter
	crew    crew
	armed   atomic.Bool
	// drainChecker is nil if this load makes no drain check.
	drainChecker *drainChecker
	// measured is closed once the capacity for each short class is known.
	measured chan struct{}
	// crowd counts the streams of a batch that wait for a connection.
	crowd atomic.Int32

	// ctx ends the traffic, and tasks counts what must end before Stop returns.
	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup

	mu       sync.Mutex
	backends []*backend
	scratch  []*backend
	turns    int
	byIP     map[netip.Addr]*backend
	flights  []*flight
	probes   map[netip.Addr]*timeline.Probes
	// capacity is how many long requests a backend can take and still answer others. Zero is no limit.
	capacity int
	// closesIdleConnections says that the server closed recently used connections before the load was armed.
	closesIdleConnections bool
}

// New compiles a plan. now is the recording's clock, and emit must be safe for concurrent use.
func New(plan Plan, now func() time.Duration, emit func(timeline.Record)) (*Load, error) {
	l := &Load{
		plan: plan, now: now, emit: emit, measured: make(chan struct{}),
		byIP: map[netip.Addr]*backend{}, probes: map[netip.Addr]*timeline.Probes{},
	}
	for i, spec := range plan.Classes {
		c, err := newClass(spec, i, plan.Target)
		if err != nil {
			return nil, err
		}
		l.classes = append(l.classes, c)
	}
	for _, c := range l.classes {
		c.sharesPoolWithLong = slices.ContainsFunc(l.classes, func(other *class) bool { return other.Long && other.client.Pool() == c.client.Pool() })
	}
	var err error
	if l.drainChecker, err = newDrainChecker(l); err != nil {
		return nil, err
	}
	l.route, l.orderly = l.chooseRoute(), rate.NewLimiter(orderlyRate, orderlyBurst)
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l, nil
}

// Start begins the traffic, once each class has learnt what it needs from the service. It reports
// each failure to learn that to problem, and tries again unless it is a protocol.ErrConfig.
func (l *Load) Start(problem func(error)) {
	l.tasks.Go(func() {
		for _, c := range l.classes {
			if !l.prepare(c, problem) || !l.prepareAskers(c, problem) {
				return
			}
		}
		if !l.route.blind {
			l.tasks.Go(l.probeRoute)
		}
		l.tasks.Go(l.sampleMachine)
		for _, c := range l.classes {
			if !c.isShort() || l.plan.Only != "" {
				continue
			}
			var ok bool
			if c.capacity, ok = (capacityMeter{load: l, class: c}).measure(); !ok {
				return
			}
			l.emit(timeline.Record{Capacity: new(c.capacity)})
		}
		close(l.measured)
		for _, c := range l.classes {
			l.startClass(c)
		}
		if l.drainChecker != nil {
			l.drainChecker.start()
		}
	})
}

func (l *Load) prepare(c *class, problem func(error)) bool {
	for {
		ctx, cancel := context.WithTimeout(l.ctx, dialTimeout)
		err := c.client.Prepare(ctx, func(context.Context) (net.Conn, error) {
			conn, err := l.route.dial(nil, time.Now().Add(dialTimeout), false)
			return conn.Conn, err
		})
		cancel()
		if err == nil {
			return true
		}
		problem(err)
		if errors.Is(err, protocol.ErrConfig) || !pause(l.ctx, 200*time.Millisecond) {
			return false
		}
	}
}

// Arm ends the time at rest: what the classes expect is fixed, and the probes become dense.
func (l *Load) Arm() {
	l.armed.Store(true)
}

// Stop ends the traffic, and returns when every attempt has its record.
func (l *Load) Stop() {
	l.cancel()
	l.SetBackends(nil)
	l.mu.Lock()
	for _, f := range l.flights {
		if f.conn != nil {
			_ = f.conn.Close()
		}
	}
	l.mu.Unlock()
	l.crew.dismiss()
	l.tasks.Wait()
	l.FlushProbes()
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
