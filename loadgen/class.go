package loadgen

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/timeline"
)

type class struct {
	scenarios.Class
	index  int
	client *protocol.Client
	askers []*asker
	// nonIdempotentLink is a link that can lose the idle-close race, or -1.
	nonIdempotentLink int
	// sharesPoolWithLong says that it, or another class with the same pool of connections, is long.
	sharesPoolWithLong bool
	// capacity is set before a short class's load starts.
	capacity timeline.Capacity
	// usual is how long a request takes, and zero until one has been served. Load.mu guards it.
	usual time.Duration
	// held counts its held streams on all backends. Load.mu guards it.
	held     int
	baseline baselineStatus
	// keepsAlive says that the server has left a connection open after a response. Load.mu guards it.
	keepsAlive bool
	// Each kind of connection takes the turns of an InTurn class by itself, so that it gets every request.
	freshTurns, keptTurns atomic.Uint64
}

func newClass(spec scenarios.Class, index int, target protocol.Target) (c *class, err error) {
	c = &class{Class: spec, index: index, nonIdempotentLink: -1, baseline: baselineStatus{warmingUp: map[*backend]bool{}}}
	if c.client, err = protocol.New(spec, target); err != nil {
		return nil, err
	}
	// HTTP/2 has no such race: GOAWAY says which streams were not started.
	if c.isShort() && c.Protocol == scenarios.HTTP1 {
		firstLinks := spec.Describe().Links[:len(c.listFirstRequests())]
		c.nonIdempotentLink = slices.IndexFunc(firstLinks, func(link timeline.Link) bool { return !link.Idempotent })
	}
	c.askers, err = newAskers(spec, target)
	return c, err
}

func (c *class) isShort() bool {
	return !c.Long && !c.Stream
}

// listFirstRequests returns the requests that can be sent without an earlier response.
func (c *class) listFirstRequests() []scenarios.Request {
	if c.InTurn {
		return c.Chain
	}
	return c.Chain[:1]
}

// newCall returns the call that starts a chain at a link.
func (c *class) newCall(link int) protocol.Call {
	call := protocol.Call{Link: link}
	if c.client.Templated() {
		call.Values = map[string]string{scenarios.Unique: strings.ToLower(rand.Text())}
	}
	return call
}

// links gives the part of the chain that the next send makes.
func (c *class) links(kind timeline.Conn) (from, to int) {
	if !c.InTurn {
		return 0, len(c.Chain)
	}
	turns := &c.freshTurns
	if kind == timeline.KeptAlive {
		turns = &c.keptTurns
	}
	from = int((turns.Add(1) - 1) % uint64(len(c.Chain)))
	return from, from + 1
}
