package agent

import (
	"context"
	"encoding/gob"
	"sync"
	"time"

	"lastcall/timeline"
)

const clockPings = 5

// Link is the CLI's end of its exchange with one agent. It attaches again when a connection breaks,
// and no command or report is lost or repeated.
type Link struct {
	// Reports must be read. It is closed when the link has ended, and Err says why.
	Reports <-chan Report
	// Clock and Machine are as Connect found them.
	Clock   Clock
	Machine Machine

	ctx   context.Context
	now   func() time.Duration
	pongs chan Pong

	mu      sync.Mutex
	encoder *gob.Encoder
}

// Clock compares an agent's clock with the one given to Connect.
type Clock struct {
	// Offset is added to the agent's times, and Within bounds its error.
	Offset, Within time.Duration
}

// Connect reaches an agent and compares clocks. It keeps the agent alive until ctx ends.
func Connect(ctx context.Context, attach Attach, now func() time.Duration) (*Link, error) {
	ctx, end := context.WithCancelCause(ctx)
	wire, reports := newWire(ctx), make(chan Report, 64)
	l := &Link{Reports: reports, ctx: ctx, now: now, pongs: make(chan Pong, 1), encoder: gob.NewEncoder(wire)}
	go func() { end(wire.keepAttached(ctx, attach, ResumeWithin)) }()
	go func() {
		defer close(reports)
		end(l.read(gob.NewDecoder(wire), reports))
	}()
	var err error
	l.Clock, l.Machine, err = l.Survey()
	return l, err
}

func (l *Link) read(from *gob.Decoder, reports chan<- Report) error {
	for {
		var report Report
		if err := from.Decode(&report); err != nil {
			return err
		}
		if report.Pong != nil {
			l.pongs <- *report.Pong
			continue
		}
		if report.Packed != nil {
			var err error
			if report.Requests, err = timeline.Unpack(report.Packed); err != nil {
				return err
			}
		}
		select {
		case reports <- report:
		case <-l.ctx.Done():
			return l.Err()
		}
	}
}

// Survey reads the agent's clock, by the quickest of a few round trips. Only one may run at a time.
func (l *Link) Survey() (Clock, Machine, error) {
	best := Clock{Within: time.Hour}
	var pong Pong
	for range clockPings {
		asked := l.now()
		if err := l.Send(Command{Ping: true}); err != nil {
			return best, pong.Machine, err
		}
		select {
		case pong = <-l.pongs:
		case <-l.ctx.Done():
			return best, pong.Machine, l.Err()
		}
		if half := (l.now() - asked) / 2; half < best.Within {
			best = Clock{Offset: asked + half - pong.Clock, Within: half}
		}
	}
	return best, pong.Machine, nil
}

// Send queues a command. It is safe for concurrent use, and does not wait for the agent.
func (l *Link) Send(command Command) error {
	if err := l.Err(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.encoder.Encode(command)
}

// Err is nil until the link has ended.
func (l *Link) Err() error {
	return context.Cause(l.ctx)
}
