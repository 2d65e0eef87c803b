package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// ResumeWithin is how long the CLI tries to reach an agent again. An API server can take a minute to restart.
	ResumeWithin = 100 * time.Second
	// firstTries bounds the attempts on an agent that has never answered, where the cause is likely to last.
	firstTries = 3
	retryPause = 250 * time.Millisecond

	heartbeat, firstKnocks = 500 * time.Millisecond, 50 * time.Millisecond
	// A connection is given up if it brings nothing for this long, at first and later.
	firstSilence, laterSilence = 10 * time.Second, 5 * time.Second
)

// Attach joins streams to an agent's input and output, until they break or ctx ends. Its error wraps
// ErrEnded if the agent is no more.
type Attach func(ctx context.Context, stdin io.Reader, stdout io.Writer) error

// ErrEnded says that attaching again is of no use.
var ErrEnded = errors.New("it is no longer running")

// keepAttached runs the wire over one connection after another, and returns why it could not go on.
func (w *wire) keepAttached(ctx context.Context, attach Attach, resumeWithin time.Duration) error {
	var lostAt time.Time
	for try := 1; ; try++ {
		answered, err := w.attachOnce(ctx, attach)
		if answered {
			lostAt = time.Now()
		}
		switch {
		case errors.Is(err, ErrEnded), lostAt.IsZero() && try == firstTries:
			return err
		case !lostAt.IsZero() && time.Since(lostAt) > resumeWithin:
			return fmt.Errorf("the link to it broke, and could not be resumed in %s: %w", resumeWithin, err)
		}
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *wire) attachOnce(ctx context.Context, attach Attach) (answered bool, err error) {
	ctx, end := context.WithCancelCause(ctx)
	stdin, toAgent := io.Pipe()
	fromAgent, stdout := io.Pipe()
	heard := make(chan struct{}, 1)
	var streams sync.WaitGroup
	streams.Go(func() { w.transmit(ctx, toAgent) })
	streams.Go(func() { _ = w.receive(fromAgent, func() { wake(heard) }) })
	defer func() {
		end(nil)
		toAgent.Close()
		fromAgent.Close()
		streams.Wait()
	}()
	// This is not waited for, as client-go's handshake does not heed ctx.
	go func() { end(cmp.Or(attach(ctx, stdin, stdout), errors.New("the stream closed"))) }()

	knocks, silence := time.NewTicker(firstKnocks), time.NewTimer(firstSilence)
	for w.knock(); ; {
		select {
		case <-knocks.C:
			w.knock()
		case <-heard:
			if silence.Reset(laterSilence); !answered {
				answered = true
				knocks.Reset(heartbeat)
			}
		case <-silence.C:
			return answered, errors.New("it does not answer")
		case <-ctx.Done():
			return answered, context.Cause(ctx)
		}
	}
}
