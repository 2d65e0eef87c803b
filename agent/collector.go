package agent

import (
	"cmp"
	"context"
	"sync"
	"time"

	"lastcall/importer"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// Collector shares a pod, and its processes, with the user's load tool, and reads that one's results.
const Collector Role = "collector"

const collectInterval = 50 * time.Millisecond

// Collect tells the collector which results to follow. Then Stop interrupts the tool, and Drain says that it has exited.
type Collect struct {
	Path   string
	Format scenarios.ResultFormat
	Status []int
	// Offset turns the agent's clock into the recording's.
	Offset time.Duration
}

type collector struct {
	began time.Time
	send  func(Report)
	// interrupt signals the tool.
	interrupt func() error
	// writing ends when nothing more will be added to the results.
	writing context.Context
	drain   context.CancelFunc
	running sync.WaitGroup
}

func newCollector(began time.Time, send func(Report), interrupt func() error) *collector {
	c := &collector{began: began, send: send, interrupt: interrupt}
	c.writing, c.drain = context.WithCancel(context.Background())
	return c
}

func (c *collector) obey(command Command) {
	switch {
	case command.Collect != nil:
		c.running.Go(func() { c.collect(*command.Collect) })
	case command.Stop:
		_ = c.interrupt() // it fails if the tool has exited, and the CLI sees whether it has
	case command.Drain:
		c.drain()
	}
}

// close interrupts the tool too, so that its load does not outlast the CLI.
func (c *collector) close() {
	_ = c.interrupt()
	c.drain()
	c.running.Wait()
}

func (c *collector) collect(what Collect) {
	const batchSize = 1000
	var batch []timeline.Request
	flush := func() {
		if len(batch) > 0 {
			c.send(Report{Requests: batch})
			batch = nil
		}
	}
	results := &growingFile{path: what.Path, writing: c.writing, idle: flush}
	options := importer.Options{Format: what.Format, Status: what.Status, Zero: c.began.Add(-what.Offset).Round(0)}
	err := importer.Read(results, options, func(r timeline.Request) {
		if batch = append(batch, r); len(batch) == batchSize {
			flush()
		}
	})
	last := Report{Requests: batch, Done: true}
	if err = cmp.Or(err, results.close()); err != nil {
		last.Problem = err.Error()
	}
	c.send(last)
}
