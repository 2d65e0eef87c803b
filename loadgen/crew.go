package loadgen

import "sync"

// mostIdleWorkers bounds the goroutines that a burst leaves behind.
const mostIdleWorkers = 512

// crew reuses goroutines, since growing a new one's stack costs about as much as a request. The one
// that finished last goes first, as it is still in the processor's cache.
type crew struct {
	mu        sync.Mutex
	idle      []chan func()
	dismissed bool
}

// run starts a job at once, and Stop waits for it.
func (l *Load) run(job func()) {
	if worker := l.crew.hire(); worker != nil {
		worker <- job
		return
	}
	l.tasks.Go(func() {
		for jobs, next := make(chan func(), 1), job; next != nil; next = l.crew.await(jobs) {
			next()
		}
	})
}

func (c *crew) hire() (worker chan func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		worker, c.idle = c.idle[last], c.idle[:last]
	}
	return worker
}

// await gives a worker its next job, or nil if it is not needed.
func (c *crew) await(jobs chan func()) func() {
	c.mu.Lock()
	if c.dismissed || len(c.idle) >= mostIdleWorkers {
		c.mu.Unlock()
		return nil
	}
	c.idle = append(c.idle, jobs)
	c.mu.Unlock()
	return <-jobs
}

func (c *crew) dismiss() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, worker := range c.idle {
		close(worker)
	}
	c.idle, c.dismissed = nil, true
}
