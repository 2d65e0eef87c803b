package loadgen

import (
	"errors"
	"syscall"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/loadgen/tcp"
)

const portTries = 256

// serviceRoute dials an address that picks a backend for each connection, and is told which.
func (l *Load) serviceRoute() route {
	source := &ports{began: time.Now()}
	return route{
		dial: func(f *flight, deadline time.Time, halfOpen bool) (*connection, error) {
			return l.dialService(source, f, deadline, halfOpen)
		},
		reach:     l.awaitProbe,
		attribute: source.attribute,
	}
}

func (l *Load) dialService(source *ports, f *flight, deadline time.Time, halfOpen bool) (*connection, error) {
	for try := uint32(1); ; try++ {
		// The stride grows, since connections that were opened together hold a run of ports.
		c := source.take(try)
		if c == nil {
			return &connection{}, syscall.EADDRNOTAVAIL
		}
		l.follow(f, c)
		var err error
		c.Conn, err = tcp.Dial{To: l.plan.Service, Deadline: deadline, SourcePort: c.port, HalfOpen: halfOpen}.Connect(l.ctx)
		if taken := errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, syscall.EADDRNOTAVAIL); !taken || try == portTries {
			if err != nil {
				outcome, _ := protocol.Classify(err)
				c.rest(outcome, false)
			}
			return c, err
		}
	}
}
