package protocol

import (
	"errors"
	"math"
	"os"
	"sync/atomic"
	"time"
)

const (
	// smallBody fits any send buffer, so writing it cannot keep us from reading an early answer.
	smallBody = 8 << 10
	// paceTick is how often a slow transfer moves, and how soon it notices that it should stop.
	paceTick = 20 * time.Millisecond
)

var errStopped = errors.New("the upload was stopped")

// pace holds a transfer to a rate. The zero value is full speed.
type pace struct {
	rate     int64
	socket   *socket
	deadline time.Time
	stopped  *atomic.Bool
	start    time.Time
	moved    int64
}

// piece is the most to move at once.
func (p *pace) piece() int {
	if p.rate <= 0 {
		return math.MaxInt
	}
	return int(max(1, p.rate/int64(time.Second/paceTick)))
}

// wait returns when n more bytes are due.
func (p *pace) wait(n int) error {
	if p.rate <= 0 {
		return nil
	}
	if p.start.IsZero() {
		p.start = time.Now()
	}
	p.moved += int64(n)
	due := p.start.Add(time.Duration(float64(p.moved) / float64(p.rate) * float64(time.Second)))
	for time.Now().Before(due) {
		if p.stopped != nil && p.stopped.Load() {
			return errStopped
		}
		if !p.deadline.IsZero() && time.Now().After(p.deadline) {
			return os.ErrDeadlineExceeded
		}
		if err := p.socket.control(func(uintptr) {}); err != nil {
			return err
		}
		time.Sleep(min(paceTick, time.Until(due)))
	}
	return nil
}

// download takes in an answer's body.
type download struct {
	pace
	// keeper is nil where the body is thrown away as it comes.
	keeper *keeper
	kept   []byte
	size   int64
	// watch sees each piece of a stream as it comes.
	watch func([]byte) error
}

func newDownload(w *wire, l *link, deadline time.Time) download {
	if l.downloadRate > 0 {
		w.socket.limitReadAhead()
	}
	d := download{rate: l.downloadRate, socket: &w.socket, deadline: deadline}
	if w.keeper.check = l.check; l.check.needsBody {
		d.keeper = &w.keeper
	}
	return d
}

func (d *download) take(piece []byte) error {
	d.size += int64(len(piece))
	if d.watch != nil {
		if err := d.watch(piece); err != nil {
			return err
		}
	} else if n := min(len(piece), maxKept-len(d.kept)); d.keeper != nil && d.keeper.claim(n) {
		d.kept = append(d.kept, piece[:n]...)
	}
	return d.wait(len(piece))
}

// upload sends a body while the caller reads, since a server may answer before it has the whole.
type upload struct {
	wire    *wire
	stopped atomic.Bool
	done    chan error
}

func startUpload(w *wire, body []byte, rate int64, send func(piece []byte, last bool) error) *upload {
	u := &upload{wire: w, done: make(chan error, 1)}
	go func() {
		pace := pace{rate: rate, socket: &w.socket, stopped: &u.stopped}
		var err error
		for len(body) > 0 && err == nil {
			n := min(len(body), pace.piece())
			if err = pace.wait(n); err == nil {
				err = send(body[:n], n == len(body))
			}
			body = body[n:]
		}
		u.done <- err
	}()
	return u
}

func (u *upload) running() bool {
	return u != nil && len(u.done) == 0
}

// finish stops the upload if it is still going, and reports whether all of it was sent.
func (u *upload) finish() bool {
	if u == nil {
		return true
	}
	select {
	case err := <-u.done:
		return err == nil
	default:
	}
	u.stopped.Store(true)
	u.wire.interruptWrites()
	err := <-u.done
	_ = u.wire.socket.SetWriteDeadline(time.Time{})
	return err == nil
}
