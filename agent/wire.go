package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

// window is the most that is sent and not yet acknowledged. It bounds the inbox, and what piles up
// in a stream that nobody reads any more.
const window = 512 << 10

// wire is one end of a stream of bytes that outlives the connections it runs over. Bytes are numbered,
// and kept until the peer has read them, so none is lost or read twice.
type wire struct {
	// ctx ends Read.
	ctx context.Context
	// due wakes transmit, and arrived wakes Read.
	due, arrived chan struct{}

	mu sync.Mutex
	// outbox begins at the byte acked, and inbox ends at the byte received.
	outbox, inbox         bytes.Buffer
	acked, sent, received uint64
	rewinds, rewound      uint32
	// owes says that a frame must go even with no payload.
	owes, knocks bool
}

func newWire(ctx context.Context) *wire {
	return &wire{ctx: ctx, due: make(chan struct{}, 1), arrived: make(chan struct{}, 1)}
}

func wake(waiter chan<- struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

// Write never waits. The writer must mind the backlog.
func (w *wire) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	wake(w.due)
	return w.outbox.Write(p)
}

func (w *wire) backlog() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.outbox.Len()
}

// Read gives all that has arrived before it gives the cause of the end.
func (w *wire) Read(p []byte) (int, error) {
	for {
		ended := context.Cause(w.ctx)
		w.mu.Lock()
		n, _ := w.inbox.Read(p)
		w.owes = w.owes || n > 0
		w.mu.Unlock()
		if n > 0 {
			wake(w.due)
			return n, nil
		} else if ended != nil {
			return 0, ended
		}
		select {
		case <-w.arrived:
		case <-w.ctx.Done():
		}
	}
}

// knock has each end say where it is, which shows what a broken connection lost.
func (w *wire) knock() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.owes, w.knocks = true, true
	wake(w.due)
}

// transmit writes frames to one connection, until that fails or ctx ends.
func (w *wire) transmit(ctx context.Context, out io.Writer) {
	for {
		if line := w.nextLine(); line != nil {
			if _, err := out.Write(line); err != nil {
				return
			}
			continue
		}
		select {
		case <-w.due:
		case <-ctx.Done():
			return
		}
	}
}

func (w *wire) nextLine() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	from := int(w.sent - w.acked)
	payload := w.outbox.Bytes()[from:min(w.outbox.Len(), window, from+maxPayload)]
	if len(payload) == 0 && !w.owes {
		return nil
	}
	next := header{Offset: w.sent, Ack: w.received - uint64(w.inbox.Len()), Rewinds: w.rewinds, Rewound: w.rewound, Knock: w.knocks}
	w.sent, w.owes, w.knocks = w.sent+uint64(len(payload)), false, false
	return frame{next, payload}.line()
}

// receive takes frames from one connection until that ends, and calls heard for each.
func (w *wire) receive(in io.Reader, heard func()) error {
	for lines := bufio.NewReaderSize(in, maxLine); ; {
		line, err := lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if f, whole := parseFrame(line); whole {
			w.accept(f)
			heard()
		}
	}
}

func (w *wire) accept(f frame) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f.Ack > w.acked {
		w.acked += uint64(len(w.outbox.Next(int(f.Ack - w.acked))))
		w.sent = max(w.sent, w.acked)
	}
	if f.Rewinds > w.rewound {
		w.rewound, w.sent = f.Rewinds, w.acked
	}
	switch end := f.Offset + uint64(len(f.payload)); {
	case f.Offset > w.received && f.Rewound == w.rewinds:
		w.rewinds, w.owes = w.rewinds+1, true
	case f.Offset <= w.received && end > w.received:
		w.inbox.Write(f.payload[w.received-f.Offset:])
		w.received = end
		wake(w.arrived)
	}
	w.owes = w.owes || f.Knock
	wake(w.due)
}
