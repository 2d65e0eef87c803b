package protocol

import "sync"

// sendWindow is how much the server lets us send, on the connection and on the current stream.
type sendWindow struct {
	mu                          sync.Mutex
	changed                     sync.Cond
	connection, stream, initial int64
	closed                      bool
}

func newSendWindow() *sendWindow {
	w := &sendWindow{connection: initialWindow, initial: initialWindow}
	w.changed.L = &w.mu
	return w
}

func (w *sendWindow) change(apply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	apply()
	w.changed.Broadcast()
}

// open begins a new stream.
func (w *sendWindow) open() {
	w.change(func() { w.stream, w.closed = w.initial, false })
}

// close makes take fail until the next stream.
func (w *sendWindow) close() {
	w.change(func() { w.closed = true })
}

func (w *sendWindow) grow(connection, stream int64) {
	w.change(func() { w.connection, w.stream = w.connection+connection, w.stream+stream })
}

// setInitial also moves the current stream's window, which may fall below zero.
func (w *sendWindow) setInitial(size int64) {
	w.change(func() { w.stream, w.initial = w.stream+size-w.initial, size })
}

// take waits for room, and claims up to n bytes of it.
func (w *sendWindow) take(n int) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for !w.closed {
		if room := min(int64(n), w.connection, w.stream); room > 0 {
			w.connection, w.stream = w.connection-room, w.stream-room
			return int(room), nil
		}
		w.changed.Wait()
	}
	return 0, errStopped
}

// takeAll claims n bytes if there is room for them now.
func (w *sendWindow) takeAll(n int) (taken bool) {
	w.change(func() {
		if taken = int64(n) <= min(w.connection, w.stream); taken {
			w.connection, w.stream = w.connection-int64(n), w.stream-int64(n)
		}
	})
	return taken
}
