package loadgen

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/servers"
	"lastcall/timeline"
)

const (
	// directRequestTimeout bounds the wait for a backend to serve the request directly, once the route serves it.
	directRequestTimeout = 3 * time.Second
	// A server that responds without reading the body does so within this time, on top of its latency.
	earlyResponseTimeout = 50 * time.Millisecond
	// A request that takes this much longer than usual, beside two partial ones, has waited for a worker.
	blockedTimeout = 400 * time.Millisecond
	// acceptDelay lets a server accept one connection before the next is made.
	acceptDelay = 10 * time.Millisecond
	// minBurstLatency is the shortest request that a burst can be seen to have in flight at a listener's close.
	minBurstLatency  = 15 * time.Millisecond
	burstControlTime = 200 * time.Millisecond
)

// drainControls is what the drain check's methods did on a backend that is not terminating.
type drainControls struct {
	// failures says for each method why it cannot be used. A method that can has an empty one.
	failures map[timeline.DrainMethod]string
	// hasFewWorkers says that two partial requests keep the server from serving others.
	hasFewWorkers bool
	server        string
}

// partialControl is a partial request of the control.
type partialControl struct {
	split   protocol.Split
	release func()
	// failure is set once done is closed.
	failure string
	done    chan struct{}
}

// runControls applies each method to a steady backend, and records the results.
func (d *drainClient) runControls(holdTime time.Duration) drainControls {
	controls := drainControls{failures: map[timeline.DrainMethod]string{}}
	b, plain := d.waitForDirectResponse()
	if plain.Outcome == timeline.OK {
		d.runMethods(b, holdTime, plain, &controls)
	}
	for _, method := range DrainMethods {
		if plain.Outcome != timeline.OK {
			controls.failures[method] = "the request fails when it is sent straight to a pod (" + plain.Detail + ")"
		}
		d.load.emit(timeline.Record{DrainControl: &timeline.DrainControl{
			Method: method, Backend: plain.Backend, At: d.load.now(), Failure: controls.failures[method],
			Server: controls.server, HasFewWorkers: controls.hasFewWorkers,
		}})
	}
	return controls
}

// waitForDirectResponse returns a steady backend that has served the whole request, or else the last failure.
func (d *drainClient) waitForDirectResponse() (b *backend, record *timeline.Request) {
	l := d.load
	for deadline := l.now() + directRequestTimeout; ; {
		if b = l.pick(func(b *backend, _ time.Duration) bool { return b.steady() }); b == nil {
			record, deadline = &timeline.Request{Detail: "no pod is ready"}, l.now()+directRequestTimeout
		} else if record = d.prepareAndSend(b); record.Outcome == timeline.OK {
			return b, record
		}
		if l.now() > deadline || !pause(l.ctx, retryDelay) {
			return b, record
		}
	}
}

func (d *drainClient) prepareAndSend(b *backend) *timeline.Request {
	ctx, cancel := context.WithTimeout(b.ctx, dialTimeout)
	defer cancel()
	if err := d.client.Prepare(ctx, func(ctx context.Context) (net.Conn, error) { return d.dialTCP(ctx, b) }); err != nil {
		return &timeline.Request{Detail: err.Error()}
	}
	return d.sendOnce(b, nil, 0)
}

// sendOnce makes one attempt on a connection of its own.
func (d *drainClient) sendOnce(b *backend, split *protocol.Split, holdTime time.Duration) *timeline.Request {
	conn, err := d.dial(b)
	if err != nil {
		outcome, detail := protocol.Classify(err)
		return &timeline.Request{Outcome: outcome, Detail: detail}
	}
	defer conn.close()
	record := conn.send(split, holdTime)
	d.recordControl(*record)
	return record
}

func (d *drainClient) recordControl(record timeline.Request) {
	record.Method = timeline.Control
	d.load.emit(timeline.Record{Request: &record})
}

func (d *drainClient) runMethods(b *backend, holdTime time.Duration, plain *timeline.Request, controls *drainControls) {
	latency := plain.End - plain.Sent
	body := d.startPartialControl(b, timeline.PartialBody, holdTime)
	waitForClose(body.done, 2*latency+earlyResponseTimeout) // a server that responds early then has its worker back
	partials := []*partialControl{body}
	if d.class.Protocol == scenarios.HTTP1 {
		partials = append(partials, d.startPartialControl(b, timeline.PartialHeader, holdTime))
	} else {
		controls.failures[timeline.PartialHeader] = "it needs HTTP/1.1"
	}
	controls.hasFewWorkers = d.isBlockedByPartials(b, partials[len(partials)-1].split.Method, 2*latency+blockedTimeout)
	hasRealUsers := d.load.plan.Drain.HasRealUsers
	if controls.hasFewWorkers && hasRealUsers {
		for _, partial := range partials {
			partial.release()
			controls.failures[partial.split.Method] = "the pod has so few workers that it would delay real users' requests"
		}
	}
	switch {
	case hasRealUsers:
		controls.failures[timeline.Burst] = "it could delay real users' requests"
	case d.class.capacity.Latency < minBurstLatency:
		controls.failures[timeline.Burst] = "the request is too fast"
	case plain.LastOnConn || controls.hasFewWorkers:
		controls.failures[timeline.Burst] = "it needs keep-alive connections and spare workers"
	default:
		controls.failures[timeline.Burst] = d.runBurstControl(b)
	}
	for _, partial := range partials {
		<-partial.done
		controls.failures[partial.split.Method] = cmp.Or(controls.failures[partial.split.Method], partial.failure)
		controls.server = cmp.Or(partial.split.Server, controls.server)
	}
	if server := servers.FindByName(controls.server); server.FinishesPartialHeader && !server.AppManagesShutdown && controls.failures[timeline.PartialHeader] == "" {
		controls.failures[timeline.Burst] = "it is not needed"
	}
}

func (d *drainClient) startPartialControl(b *backend, method timeline.DrainMethod, holdTime time.Duration) *partialControl {
	released := make(chan struct{})
	control := &partialControl{
		split: protocol.Split{Method: method, Release: released}, release: sync.OnceFunc(func() { close(released) }), done: make(chan struct{}),
	}
	timer := time.AfterFunc(holdTime, control.release)
	d.load.tasks.Go(func() {
		defer close(control.done)
		defer timer.Stop()
		switch record := d.sendOnce(b, &control.split, holdTime); {
		case record.Outcome != timeline.OK:
			control.failure = fmt.Sprintf("it fails after %.1f s on a pod that is not terminating (%s)", (record.End - record.Sent).Seconds(), record.Detail)
		case !record.Released:
			control.failure = "the server responds before the request is complete"
		}
	})
	time.Sleep(acceptDelay)
	return control
}

// isBlockedByPartials holds one more partial request, and reports whether a whole one then exceeds the timeout.
func (d *drainClient) isBlockedByPartials(b *backend, method timeline.DrainMethod, timeout time.Duration) bool {
	defer d.startPartialControl(b, method, 2*timeout).release()
	done := make(chan struct{})
	d.load.tasks.Go(func() {
		defer close(done)
		d.sendOnce(b, nil, 0)
	})
	return !waitForClose(done, timeout)
}

func (d *drainClient) runBurstControl(b *backend) (failure string) {
	var failed atomic.Pointer[timeline.Request]
	deadline := d.load.now() + burstControlTime
	d.sendBurst(b, func() bool { return d.load.now() < deadline }, func(record *timeline.Request) {
		if d.recordControl(*record); record.Outcome != timeline.OK {
			failed.Store(record)
		}
	})
	if record := failed.Load(); record != nil {
		return "it fails on a pod that is not terminating (" + record.Detail + ")"
	}
	return ""
}

// waitForClose reports whether the channel was closed within the timeout.
func waitForClose(channel <-chan struct{}, timeout time.Duration) bool {
	select {
	case <-channel:
		return true
	case <-time.After(timeout):
		return false
	}
}
