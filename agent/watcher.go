package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"lastcall/timeline"
)

const (
	tableInterval = 250 * time.Millisecond
	// The kernel drops new connections once its table is full, and the count dips below that all the time.
	fullPercent = 98
)

var errSenderGone = errors.New("its connection to the sender broke")

// watcher follows the node's connection tracking, and reports where that falls short.
type watcher struct {
	began  time.Time
	offset time.Duration
	reply  *replier
	quit   context.CancelFunc
	tasks  sync.WaitGroup
}

func (w *watcher) obey(command Command) {
	switch {
	case command.Watch != nil:
		w.start(*command.Watch)
	case command.Stop:
		w.close()
		w.reply.send(Report{Done: true})
	}
}

func (w *watcher) start(what Watch) {
	ctx, quit := context.WithCancel(context.Background())
	w.offset, w.quit = what.Offset, quit
	w.tasks.Go(func() {
		var overranAt time.Time
		err := watch(ctx, what, func() {
			w.reply.send(Report{Watching: true})
			w.tasks.Go(func() { w.watchTable(ctx) })
		}, func() {
			if time.Since(overranAt) > time.Second {
				overranAt = time.Now()
				w.note(timeline.Blind, 0, "the kernel had more connections to tell of than the watcher could take")
			}
		})
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, errSenderGone): // the sender's own link says why
			w.note(timeline.Blind, 0, err.Error())
		default:
			w.reply.send(Report{Problem: "lastcall's watcher failed: " + err.Error(), Done: true})
		}
	})
}

func (w *watcher) watchTable(ctx context.Context) {
	size := readConntrack("max")
	for ticks := time.Tick(tableInterval); size > 0; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if readConntrack("count") >= size/100*fullPercent {
			w.note(timeline.Impaired, 2*tableInterval, fmt.Sprintf("The node's connection tracking was full, and drops connections then: "+
				"raise nf_conntrack_max from %d, or lower the rate.", size))
		}
	}
}

func (w *watcher) note(kind timeline.Kind, within time.Duration, text string) {
	event := timeline.Event{At: time.Since(w.began) + w.offset, Within: within, Kind: kind, Source: timeline.Source(Watcher), Text: text}
	w.reply.send(Report{Records: []timeline.Record{{Event: &event}}})
}

func (w *watcher) close() {
	if w.quit != nil {
		w.quit()
	}
	w.tasks.Wait()
}
