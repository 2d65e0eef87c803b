package diagnose

import (
	"fmt"
	"slices"
	"time"

	"lastcall/timeline"
)

var (
	keepalivePinned = &cause{"keepalive-pinned", direct, describePinned}
	idleCloseRace   = &cause{"idle-close-race", minor, describeIdleClose}
)

// pinned reports whether, with its listener closed, the server took new requests on kept-alive
// connections to the end, and did not ask the client to leave.
func (p *life) pinned() bool {
	const enough = 3
	return p.once("pinned", func() bool {
		since, served := max(p.closed+3*jitter, p.server.exit-p.server.exitWithin-1500*time.Millisecond), 0
		for _, a := range p.attempts {
			if a.mishap == cutOnOldConnection {
				return true
			}
			if a.Reused && a.Outcome == timeline.OK && !a.LastOnConn && a.Sent > since {
				served++
			}
		}
		return served >= enough
	})
}

func describePinned(_ *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	last := greatest(p.attempts, func(a *Attempt) time.Duration {
		if !a.Reused && a.mishap != cutOnOldConnection {
			return 0
		}
		return a.Sent - p.closed
	})
	return fmt.Sprintf("Container %q closed its listener, but left kept-alive connections open and got new requests on them for %s more, until it %s.",
			c.Name, seconds(last), c.exitWords()),
		"Once it is stopping, have the server answer with Connection: close (GOAWAY in HTTP/2) and close idle connections."
}

func describeIdleClose(_ *judge, g *group) (evidence, fix string) {
	fix = "Have the server announce the close: once it is stopping, answer with Connection: close for 1 s before it closes idle connections."
	if lost := slices.IndexFunc(g.attempts, func(a *Attempt) bool { return a.Fate == Lost }); lost >= 0 {
		a := g.attempts[lost]
		if a.Method == timeline.IdleClose {
			return fmt.Sprintf("As it stopped, the server closed a keep-alive connection that was in use, without announcing that. "+
				"A request that is sent before the close arrives gets no response, and a client may not resend %s.", a.Label), fix
		}
		return fmt.Sprintf("The server closed a kept-alive connection %s after a request left on it, with no answer. A client may not resend %s.",
			milliseconds(a.End-a.Sent), a.Label), fix
	}
	if !slices.ContainsFunc(g.attempts, func(a *Attempt) bool { return a.Outcome != timeline.NotStarted }) {
		return "The server said over HTTP/2 that it had not started these requests, so clients resend them.", "None is needed."
	}
	waited := greatest(g.attempts, func(a *Attempt) time.Duration { return a.End - a.Sent })
	return fmt.Sprintf("The server closed kept-alive connections just as a request left, within %s of the write. "+
		"Clients resend these, but a POST would be lost.", milliseconds(waited)), fix
}
