// Package timeline defines what a run records, and the file that holds it.
//
// Every time is an offset from Header.Started, on one clock.
package timeline

import "time"

// Conn is the way a request got its connection.
type Conn string

// The kinds of connection. For a stream, Fresh is one that the client soon closes and KeptAlive is
// one that it holds until the server ends it.
const (
	Fresh     Conn = "fresh"
	KeptAlive Conn = "kept-alive"
	Probe     Conn = "probe"
	// Imported is any connection of the user's own load tool.
	Imported Conn = "imported"
)

// Outcome is how an attempt ended, as the client saw it. Whether that is a loss is judged later.
type Outcome string

// The outcomes of an attempt.
const (
	OK          Outcome = "ok"
	BadStatus   Outcome = "bad-status"  // a whole answer, with a status that the class does not expect
	BadContent  Outcome = "bad-content" // a whole answer that failed a content check or a capture
	Refused     Outcome = "refused"
	Unreachable Outcome = "unreachable" // no route to the address, or no backend to dial
	Reset       Outcome = "reset"       // RST, or a stream reset, before the answer was whole
	Closed      Outcome = "closed"      // FIN before the first byte of the answer
	Truncated   Outcome = "truncated"   // FIN part-way through the answer
	Timeout     Outcome = "timeout"
	NotStarted  Outcome = "not-started" // HTTP/2 said that it never started the stream
	StreamCut   Outcome = "stream-cut"  // an open stream ended with no orderly close
	Garbled     Outcome = "garbled"     // the peer does not speak the class's protocol
	Abandoned   Outcome = "abandoned"   // still running when the run ended
	Unsent      Outcome = "unsent"      // the sender ran out of sockets or memory: no fault of the service
)

// Request is one attempt. Nothing is ever resent.
type Request struct {
	// Class indexes Setup.Classes. It means nothing for a Probe.
	Class int `json:"class,omitempty"`
	// Link is the place in the class's chain, from 0.
	Link int  `json:"link,omitempty"`
	Conn Conn `json:"conn"`
	// Backend is the pod address that the connection led to, if that is known.
	Backend string `json:"backend,omitempty"`
	// After is the Backend that served the previous link of the chain.
	After string `json:"after,omitempty"`

	Due  time.Duration `json:"due"`
	Sent time.Duration `json:"sent"` // the dial began or, on a reused connection, the write
	End  time.Duration `json:"end"`

	Outcome Outcome `json:"outcome"`
	// Status is the HTTP status or, once a gRPC call has its trailers, the gRPC code.
	Status int   `json:"status,omitempty"`
	Bytes  int64 `json:"bytes,omitempty"` // of the answer's body
	// Detail says more about a failure. It never holds a header's value or a body.
	Detail string `json:"detail,omitempty"`

	Connected bool `json:"connected,omitempty"` // the TCP handshake finished
	Reused    bool `json:"reused,omitempty"`    // the connection had carried a request before
	Answered  bool `json:"answered,omitempty"`  // some byte of the answer arrived
	Unread    bool `json:"unread,omitempty"`    // TCP shows that the server closed without reading the request
	// LastOnConn says that the server announced it would close the connection after this answer.
	LastOnConn bool `json:"lastOnConn,omitempty"`
	// CloseDelimited says that the response has no stated length, so the connection's close ended its body.
	CloseDelimited bool `json:"closeDelimited,omitempty"`

	// Method is set for a request of the drain check.
	Method DrainMethod `json:"method,omitempty"`
	// Released says that a partial request's second part was sent before the attempt ended.
	Released bool `json:"released,omitempty"`
}

// Probes sums up the connect-only probes that the route led to one backend and that succeeded.
// Those that fail are recorded as requests.
type Probes struct {
	Backend string        `json:"backend"`
	First   time.Duration `json:"first"`
	Last    time.Duration `json:"last"`
	Count   int           `json:"count"`
}

// Sample is the state of the sender's machine over a short span.
type Sample struct {
	// Sender indexes Setup.Senders. The samples of several senders come in no order.
	Sender int           `json:"sender,omitempty"`
	From   time.Duration `json:"from"`
	To     time.Duration `json:"to"`
	// Busy is the share of all cores' time that was not idle, from 0 to 1.
	Busy float64 `json:"busy"`
	// Late is the longest that the sender's clock tick was kept waiting.
	Late time.Duration `json:"late"`
	// Blind is the time in which a fault of 20 ms could have begun and ended while the sender waited.
	Blind time.Duration `json:"blind,omitempty"`
}
