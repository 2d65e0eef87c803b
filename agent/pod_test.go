package agent

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// pod runs an agent as a container runtime does: its input stays open, and what it writes while
// nothing is attached is lost.
type pod struct {
	stdin *io.PipeWriter
	// ended is closed once served is set.
	ended  chan struct{}
	served error

	mu     sync.Mutex
	stdout io.Writer
	detach context.CancelFunc
	down   bool
	// cutAfter gives how many bytes the next connection carries each way. Nil is no limit.
	cutAfter func() int64
	attaches int
}

func startPod(t *testing.T, role Role, apiUp bool) *pod {
	in, stdin := io.Pipe()
	p := &pod{stdin: stdin, ended: make(chan struct{}), detach: func() {}}
	go func() {
		defer close(p.ended)
		p.served = Serve(role, in, p, func(context.Context) bool { return apiUp })
		in.Close()
	}()
	t.Cleanup(func() {
		stdin.Close()
		<-p.ended
	})
	return p
}

func (p *pod) Write(data []byte) (int, error) {
	p.mu.Lock()
	stdout := p.stdout
	p.mu.Unlock()
	if stdout != nil {
		_, _ = stdout.Write(data)
	}
	return len(data), nil
}

func (p *pod) attach(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	ctx, detach := context.WithCancel(ctx)
	defer detach()
	output, written := io.Pipe()
	defer output.Close()
	p.mu.Lock()
	down, in, out := p.down, stdin, io.Reader(output)
	if p.cutAfter != nil {
		in, out = io.LimitReader(in, p.cutAfter()), io.LimitReader(out, p.cutAfter())
	}
	p.stdout, p.detach, p.attaches = written, detach, p.attaches+1
	p.mu.Unlock()
	if down {
		return errors.New("connection refused")
	}
	go func() { _, _ = io.Copy(p.stdin, in); detach() }()
	go func() { _, _ = io.Copy(stdout, out); detach() }()
	select {
	case <-ctx.Done():
		return nil
	case <-p.ended:
		return ErrEnded
	}
}

func (p *pod) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down = down; down {
		p.detach()
	}
}

func (p *pod) connect(ctx context.Context, t *testing.T) *Link {
	t.Helper()
	began := time.Now()
	link, err := Connect(ctx, p.attach, func() time.Duration { return time.Since(began) })
	if err != nil {
		t.Fatal(err)
	}
	return link
}

func send(t *testing.T, link *Link, commands ...Command) {
	t.Helper()
	for _, command := range commands {
		if err := link.Send(command); err != nil {
			t.Fatal(err)
		}
	}
}
