// Package agent is the part of lastcall that runs in the cluster, and its link to the CLI. An agent
// is either the sender, which makes the load, or the watcher, which tells the sender from the node's
// connection tracking where each of its connections went.
package agent

import (
	"net/netip"
	"time"

	"lastcall/loadgen"
	"lastcall/observe/registry"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// SenderPort is where the sender hears from the watcher. It is below the load's source ports.
const SenderPort = 1999

// Role is an agent's job, and its program's argument.
type Role string

// The roles. Only the Watcher has any access to its node.
const (
	Sender  Role = "sender"
	Watcher Role = "watcher"
)

// Command goes from the CLI to an agent. One field is set.
type Command struct {
	// Ping asks for a Report with a Pong.
	Ping bool

	// The sender gets Start, then Go to begin the traffic, Arm before the first disruption, and Stop.
	// The watcher gets Watch and Stop.
	Start    *Start
	Backends *Backends
	Go       bool
	Arm      bool
	Stop     bool

	Watch *Watch

	// The collector gets Collect, Stop and Drain.
	Collect *Collect
	Drain   bool
}

// Start tells the sender what to send.
type Start struct {
	Plan loadgen.Plan
	// Registry, if there is one, is followed from now on.
	Registry *scenarios.Registry
	// Offset turns the agent's clock into the recording's.
	Offset time.Duration
	// Token is what the watcher must say first.
	Token string
}

// Backends replaces the sender's list.
type Backends struct {
	List []loadgen.Backend
	// At is when the CLI sent it.
	At time.Duration
}

// Watch tells the watcher to follow one sender's connections to one Service or, if there are
// Proxies, all of theirs.
type Watch struct {
	Sender, Service netip.Addr
	Proxies         []netip.Addr
	Token           string
	// Offset turns the agent's clock into the recording's.
	Offset time.Duration
}

// Pong answers a Ping.
type Pong struct {
	// Clock is the time since the agent began.
	Clock   time.Duration
	Machine Machine
}

// Report goes from an agent to the CLI.
type Report struct {
	Pong *Pong

	// At is set in the sender's regular reports. Each attempt begun by then is in Flights or in the
	// Requests of this report or an earlier one.
	At time.Duration
	// Packed is how Requests travel. The Link unpacks it.
	Packed   []byte
	Requests []timeline.Request
	Records  []timeline.Record
	Flights  []loadgen.Flight

	// Listing is a change in the registry.
	Listing *registry.Listing

	// Problem is why the agent cannot do its work yet or, with Done, ever.
	Problem string
	// Watching says that the watcher is at work.
	Watching bool
	// Done marks the last report.
	Done bool
}
