package loadgen

import (
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/loadgen/tcp"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// DrainMethods are the methods that a load applies. It records one DrainControl for each.
var DrainMethods = []timeline.DrainMethod{timeline.PartialBody, timeline.PartialHeader, timeline.Burst}

// DrainPlan configures the requests that are put in flight while each backend terminates.
type DrainPlan struct {
	timeline.DrainCheck
	// Target is how to address a backend itself, which differs from Plan.Target behind a proxy.
	Target protocol.Target
	// HasRealUsers rules out whatever could delay other clients' requests.
	HasRealUsers bool
}

// drainClient sends the drain check's request straight to a backend.
type drainClient struct {
	load   *Load
	class  *class
	link   int
	client *protocol.Client
}

// newDrainClient selects the first short request with a safe method or, if there is none, the first short request.
// It returns nil if no class is short.
func newDrainClient(l *Load) (_ *drainClient, err error) {
	d := &drainClient{load: l}
	for _, c := range slices.Backward(l.classes) {
		if !c.isShort() {
			continue
		}
		safeLink := slices.IndexFunc(c.listFirstRequests(), isSafe)
		if safeLink >= 0 || d.class == nil || !isSafe(d.class.Chain[d.link]) {
			d.class, d.link = c, max(0, safeLink)
		}
	}
	if d.class == nil {
		return nil, nil
	}
	d.client, err = protocol.New(d.class.Class, l.plan.Drain.Target)
	return d, err
}

func isSafe(request scenarios.Request) bool {
	return slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method) || request.Path == scenarios.HealthCheck
}

// directConn is a connection to one backend that bypasses the route.
type directConn struct {
	*drainClient
	backend *backend
	session protocol.Session
	isUsed  bool
	// stopClosing cancels the close at the end of the load.
	stopClosing func() bool
}

func (d *drainClient) dialTCP(ctx context.Context, b *backend) (net.Conn, error) {
	return tcp.Dial{To: b.address, Deadline: time.Now().Add(dialTimeout)}.Connect(ctx)
}

func (d *drainClient) dial(b *backend) (*directConn, error) {
	conn, err := d.dialTCP(b.ctx, b)
	if err != nil {
		return nil, err
	}
	stopClosing := context.AfterFunc(d.load.ctx, func() { _ = conn.Close() })
	return &directConn{drainClient: d, backend: b, session: d.client.Open(conn), stopClosing: stopClosing}, nil
}

func (c *directConn) close() {
	c.stopClosing()
	c.session.Close()
}

// send makes one attempt and returns its record. split is nil for a whole request, and is released within holdTime.
func (c *directConn) send(split *protocol.Split, holdTime time.Duration) *timeline.Request {
	l := c.load
	record := &timeline.Request{
		Class: c.class.index, Link: c.link, Conn: timeline.KeptAlive, Method: timeline.Burst,
		Backend: c.backend.address.Addr().String(), Due: l.now(), Connected: true, Reused: c.isUsed,
	}
	if split != nil {
		record.Conn, record.Method = timeline.Fresh, split.Method
	}
	call := c.class.newCall(c.link)
	call.Split, call.Deadline = split, time.Now().Add(holdTime+c.class.Timeout)
	record.Sent, c.isUsed = record.Due, true
	c.session.Do(c.client, call, record)
	record.End = l.now()
	l.mu.Lock()
	defer l.mu.Unlock()
	c.class.checkBaselineStatus(record, c.backend, l.armed.Load())
	return record
}

// sendBurst sends requests back to back on several connections, evenly staggered, while shouldContinue holds.
// A connection ends at its first failure. onRecord must be safe for concurrent use.
func (d *drainClient) sendBurst(b *backend, shouldContinue func() bool, onRecord func(*timeline.Request)) {
	const connectionCount = 4
	var senders sync.WaitGroup
	for i := range connectionCount {
		senders.Go(func() {
			if !pause(b.ctx, d.class.capacity.Latency*time.Duration(i)/connectionCount) {
				return
			}
			conn, err := d.dial(b)
			if err != nil {
				return
			}
			defer conn.close()
			for isUsable := true; isUsable; isUsable = conn.session.Usable() && shouldContinue() {
				record := conn.send(nil, 0)
				if onRecord(record); record.Outcome != timeline.OK {
					return
				}
			}
		})
	}
	senders.Wait()
}
