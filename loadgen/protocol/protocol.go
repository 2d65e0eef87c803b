// Package protocol speaks to a service over connections that the caller dials and owns. It makes
// one attempt for each call and never resends.
package protocol

import (
	"context"
	"net"
	"time"

	"lastcall/timeline"
)

// Target is what all classes of a run share.
type Target struct {
	// Host is the Host header, and the TLS server name, unless a request or ServerName gives another.
	Host       string
	TLS        bool
	ServerName string
}

// Dial opens a TCP connection to the service, for work that is not load, such as gRPC reflection.
type Dial func(ctx context.Context) (net.Conn, error)

// Call is one attempt at one link of a class's chain.
type Call struct {
	Link int
	// Values holds the chain's placeholders, and gains what this link captures. It is nil for a
	// class that uses none.
	Values map[string]string
	// Last says that the connection will not be used again, so HTTP/1.1 asks the server to close it.
	Last bool
	// Deadline bounds a request, or the opening of a stream.
	Deadline time.Time
	// Hold is how long an open stream is kept before the client closes it in good order. Zero keeps
	// it until the server ends it.
	Hold time.Duration
	// Split, if set, sends the request in two parts. It must be the session's first call.
	Split *Split
}

// Session is one connection. It carries one call at a time.
type Session interface {
	// Do makes the attempt, and any handshake still owed, and sets Outcome, Status, Bytes, Detail,
	// Answered, Unread and LastOnConn in the record. Closing the net.Conn makes it return at once.
	Do(client *Client, call Call, record *timeline.Request)
	// Usable reports, without blocking, whether a careful client would send another request now: the
	// last call ended cleanly, and the server has neither closed the connection nor said that it will.
	Usable() bool
	// Close closes the connection.
	Close()
}
