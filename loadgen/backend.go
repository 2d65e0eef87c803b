package loadgen

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"
)

// Backend is what the load is told about one server.
type Backend struct {
	Name    string
	Address netip.AddrPort
	// Listed says that the route's source of truth has it as ready. The route follows some time later.
	Listed bool
	// UnlistedAt is when that ended. Zero means when the load is told.
	UnlistedAt time.Duration
	// Stopping says that it has been told to go.
	Stopping bool
	// StoppingAt is when that was. Zero means when the load is told.
	StoppingAt time.Duration
	StopTiming
}

// StopTiming is what is expected to follow a backend's deletion.
type StopTiming struct {
	// Notice is the expected time until the stop signal, and Grace the time until SIGKILL.
	Notice, Grace time.Duration
	// IsExact says that nothing but a sleep of Notice comes before the stop signal.
	IsExact bool
}

// backend is a Backend and the load's own state for it, which Load.mu guards.
type backend struct {
	name    string
	address netip.AddrPort
	ctx     context.Context
	cancel  context.CancelFunc
	// offers hands a probe's connection to a request that waits for one to this backend.
	offers chan *connection
	// toldToStop gets one value.
	toldToStop chan struct{}
	// deleted is closed when it is told to stop.
	deleted    chan struct{}
	stopTiming StopTiming

	listed bool
	// unlistedAt is zero unless it has been listed and no longer is.
	unlistedAt time.Duration
	stopping   bool
	signalAt   time.Duration
	// reachedAt is when the route last led a connection here, and refusedAt when it was last refused.
	reachedAt, refusedAt time.Duration
	// answeredAt is when the latest short request to have ended was sent.
	answeredAt time.Duration
	// longs counts the steered long requests that are running, and longAt is when the latest began.
	longs   int
	longAt  time.Duration
	pools   map[string][]pooled
	opening map[*class]bool
	// lastTurn has, for each class, what Load.turns was at its latest kept-alive request.
	lastTurn []int
	// provokedClasses has the classes that were sent on a connection that it had closed.
	provokedClasses []*class
}

// SetBackends replaces the list of backends. Requests that run on one that is dropped go on.
func (l *Load) SetBackends(list []Backend) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := make(map[string]*backend, len(l.backends))
	for _, b := range l.backends {
		known[b.name] = b
	}
	now := l.now()
	l.backends = nil
	for _, told := range list {
		b := known[told.Name]
		if b == nil {
			b = l.addBackend(told)
		}
		delete(known, told.Name)
		b.update(told, now)
		l.backends = append(l.backends, b)
	}
	for _, b := range known {
		b.update(Backend{Stopping: true}, now)
		if l.ctx.Err() == nil && l.routes(b, now) {
			l.backends = append(l.backends, b) // a lagging route still dials it
			continue
		}
		b.drop()
		if l.byIP[b.address.Addr()] == b {
			delete(l.byIP, b.address.Addr())
		}
	}
}

func (l *Load) addBackend(told Backend) *backend {
	b := &backend{
		name: told.Name, address: told.Address, offers: make(chan *connection), toldToStop: make(chan struct{}, 1),
		deleted: make(chan struct{}), stopTiming: told.StopTiming,
		pools: map[string][]pooled{}, opening: map[*class]bool{}, lastTurn: make([]int, len(l.classes)),
	}
	b.ctx, b.cancel = context.WithCancel(l.ctx)
	l.byIP[b.address.Addr()] = b
	l.tasks.Go(func() { l.watchListener(b) })
	l.tasks.Go(func() { l.steer(b) })
	if l.drainChecker != nil {
		l.tasks.Go(func() { l.drainChecker.checkBackend(b) })
	}
	return b
}

func (b *backend) update(told Backend, now time.Duration) {
	if told.Listed {
		b.unlistedAt = 0
	} else if b.listed {
		b.unlistedAt = cmp.Or(told.UnlistedAt, now)
	}
	if told.Stopping && !b.stopping {
		b.stopping, b.signalAt = true, cmp.Or(told.StoppingAt, now)+told.Notice
		b.toldToStop <- struct{}{}
		close(b.deleted)
	}
	b.listed = told.Listed
}

func (b *backend) steady() bool {
	return b.listed && !b.stopping
}

func (b *backend) drop() {
	b.cancel()
	for _, pool := range b.pools {
		for _, idle := range pool {
			idle.session.Close()
		}
	}
	clear(b.pools)
}

// reachedLately is long enough for several probes to have reached any backend that is still routed.
const reachedLately = 400 * time.Millisecond

// routes reports whether new connections may reach b.
func (l *Load) routes(b *backend, now time.Duration) bool {
	if l.plan.Service.IsValid() {
		return b.listed || b.reachedAt > 0 && now-b.reachedAt < reachedLately
	}
	return b.listed || b.unlistedAt > 0 && now-b.unlistedAt < l.plan.Lag
}

// forgotten reports whether not even a kept-alive connection may take a request to b.
func (l *Load) forgotten(b *backend, now time.Duration) bool {
	return l.plan.PerRequest && !l.routes(b, now)
}

// fitness says whether a backend will do for something. Load.mu is held.
type fitness func(b *backend, now time.Duration) bool

// pick gives any backend that fits, or nil if none does.
func (l *Load) pick(fits fitness) *backend {
	l.mu.Lock()
	defer l.mu.Unlock()
	fitting := l.fitting(fits)
	if len(fitting) == 0 {
		return nil
	}
	return fitting[rand.IntN(len(fitting))]
}

// nextInTurn gives the reachable backend that has waited longest for the class, or nil if there is none.
// Counting round the list would skip some each time that it changes, until their connections had idled.
func (l *Load) nextInTurn(c *class) *backend {
	l.mu.Lock()
	defer l.mu.Unlock()
	fitting := l.fitting(l.reachable(c))
	if len(fitting) == 0 {
		return nil
	}
	b := slices.MinFunc(fitting, func(x, y *backend) int { return cmp.Compare(x.lastTurn[c.index], y.lastTurn[c.index]) })
	l.turns++
	b.lastTurn[c.index] = l.turns
	return b
}

// count is the number of backends that fit, for scaling a rate, so it is at least one.
func (l *Load) count(fits fitness) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(1, len(l.fitting(fits)))
}

// fitting gives a list that is good for as long as Load.mu stays held.
func (l *Load) fitting(fits fitness) []*backend {
	now := l.now()
	l.scratch = l.scratch[:0]
	for _, b := range l.backends {
		if fits(b, now) {
			l.scratch = append(l.scratch, b)
		}
	}
	return l.scratch
}
