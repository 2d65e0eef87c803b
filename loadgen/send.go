package loadgen

import (
	"cmp"
	"context"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/loadgen/tcp"
	"lastcall/timeline"
)

// briefHold is how long a stream of the fresh kind stays open.
const briefHold = 200 * time.Millisecond

// send runs a class's chain, and reports whether every link was served. The first link uses the given
// connection, or dials if that is empty.
func (l *Load) send(c *class, kind timeline.Conn, due time.Duration, over pooled) bool {
	after, first := "", ""
	from, to := c.links(kind)
	call := c.newCall(from)
	for ; call.Link < to; call.Link++ {
		record := &timeline.Request{Class: c.index, Link: call.Link, Conn: kind, After: after, Due: due}
		l.attempt(c, call, over, record)
		if record.Outcome != timeline.OK || l.ctx.Err() != nil {
			return false
		}
		after, kind, due, over = record.Backend, timeline.Fresh, l.now(), pooled{}
		first = cmp.Or(first, after)
	}
	l.handedIn(c, call.Values, first)
	return true
}

// attempt makes one call and records it.
func (l *Load) attempt(c *class, call protocol.Call, over pooled, record *timeline.Request) {
	record.Sent, record.Reused = l.now(), over.session != nil
	call.Last, call.Deadline = record.Conn == timeline.Fresh, time.Now().Add(c.Timeout)
	if c.Stream && call.Last {
		call.Hold = briefHold
	}
	f := &flight{class: c.index, kind: record.Conn, sent: record.Sent}
	if !l.takeOff(f) {
		if over.route != nil {
			tcp.Abort(over.route.Conn)
		}
		record.End, record.Outcome, record.Detail = record.Sent, timeline.Unsent, "too many requests are running"
		l.emit(timeline.Record{Request: record})
		return
	}
	// The record goes first, so that an attempt is always in one or the other.
	defer l.land(f)
	defer l.emit(timeline.Record{Request: record})

	if over.route == nil {
		var err error
		if over.route, err = l.route.dial(f, call.Deadline, false); err != nil {
			record.End = l.now()
			record.Outcome, record.Detail = protocol.Classify(err)
			record.Backend = l.recorded(over.route.backendIP(l.ctx))
			return
		}
	}
	if over.session == nil {
		over.session = l.open(c, over.route)
	}
	l.board(f, over.route)
	record.Connected = true
	over.session.Do(c.client, call, record)
	record.End = l.now()
	over.route.rest(record.Outcome, !call.Last)

	// An answer that came just before Stop still gets its backend.
	ip := over.route.backendIP(context.Background())
	if over.recorded == "" {
		over.recorded = l.recorded(ip)
	}
	record.Backend = over.recorded
	l.mu.Lock()
	b := l.byIP[ip]
	c.checkBaselineStatus(record, b, l.armed.Load())
	l.learn(c, b, record)
	c.keepsAlive = c.keepsAlive || !call.Last && record.Answered && !record.LastOnConn
	l.mu.Unlock()
	if call.Last {
		over.session.Close()
	} else {
		l.put(b, c, over)
	}
}
