package agent

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"sync"
	"time"
)

// replier queues reports, from any goroutine.
type replier struct {
	wire    *wire
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (r *replier) send(report Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.encoder.Encode(report) // writing to a wire cannot fail
}

// worker does a Role's job.
type worker interface {
	obey(Command)
	// close returns when nothing of it runs any more.
	close()
}

// Serve obeys the commands on in. It returns when that ends, or the CLI has been silent for too long.
func Serve(role Role, in io.Reader, out io.Writer, apiUp func(context.Context) bool) error {
	ctx, end := context.WithCancelCause(context.Background())
	defer end(nil)
	began, wire := time.Now(), newWire(ctx)
	reply := &replier{wire: wire, encoder: gob.NewEncoder(wire)}
	var work worker = &watcher{began: began, reply: reply}
	switch role {
	case Collector:
		work = newCollector(began, reply.send, interruptPod)
	case Sender:
		var err error
		if work, err = newSender(began, reply); err != nil {
			return err
		}
	}
	defer work.close()

	heard := make(chan struct{}, 1)
	go wire.transmit(ctx, out)
	go func() { end(wire.receive(in, func() { wake(heard) })) }()
	go func() { end(awaitSilence(ctx, heard, apiUp)) }()
	machine := readMachine()
	for commands := gob.NewDecoder(wire); ; {
		var command Command
		switch err := commands.Decode(&command); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case command.Ping:
			reply.send(Report{Pong: &Pong{Clock: time.Since(began), Machine: machine}})
		default:
			work.obey(command)
		}
	}
}
