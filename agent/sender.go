package agent

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"lastcall/loadgen"
	"lastcall/loadgen/protocol"
	"lastcall/observe/registry"
	"lastcall/timeline"
)

const (
	reportInterval = 100 * time.Millisecond
	// maxBacklog bounds the reports that wait for the link.
	maxBacklog = 128 << 20
)

// sender runs the load, and reports its records in batches.
type sender struct {
	began time.Time
	reply *replier
	// listener is open from the first, so that the watcher can be at work before the load starts.
	listener net.Listener
	load     *loadgen.Load
	news     news
	// finish ends the load after its last report. It is set while there is one.
	finish func()

	mu       sync.Mutex
	requests timeline.Packer
	records  []timeline.Record
}

func newSender(began time.Time, reply *replier) (*sender, error) {
	listener, err := net.Listen("tcp", fmt.Sprint(":", SenderPort))
	return &sender{began: began, reply: reply, listener: listener}, err
}

func (s *sender) obey(command Command) {
	switch {
	case command.Start != nil:
		if err := s.start(*command.Start); err != nil {
			s.reply.send(Report{Problem: err.Error(), Done: true})
		}
	case command.Stop:
		s.stop()
		s.reply.send(Report{Done: true})
	case s.finish == nil:
	case command.Backends != nil:
		s.load.SetBackends(command.Backends.List)
		s.news.check(*command.Backends, s.collect)
	case command.Go:
		s.load.Start(func(err error) {
			s.reply.send(Report{Problem: err.Error(), Done: errors.Is(err, protocol.ErrConfig)})
		})
	case command.Arm:
		s.load.Arm()
	}
}

func (s *sender) start(start Start) (err error) {
	now := func() time.Duration { return time.Since(s.began) + start.Offset }
	if s.load, err = loadgen.New(start.Plan, now, s.collect); err != nil {
		return err
	}
	s.news = newNews(start.Plan, now)
	go hearWatcher(s.listener, start.Token, s.load.Attribute)

	report := func() {
		at, flights := now(), s.load.Flights()
		s.load.FlushProbes()
		packed, records := s.drain()
		s.reply.send(Report{At: at, Flights: flights, Packed: packed, Records: records})
	}
	ctx, quit := context.WithCancel(context.Background())
	var reporting sync.WaitGroup
	if start.Registry != nil {
		reporting.Go(func() {
			registry.Follow(ctx, *start.Registry, now, func(listing registry.Listing) { s.reply.send(Report{Listing: &listing}) })
		})
	}
	stopLoad := sync.OnceFunc(s.load.Stop)
	reporting.Go(func() {
		for tick := time.Tick(reportInterval); s.reply.wire.backlog() < maxBacklog; {
			report()
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
		stopLoad()
		s.reply.send(Report{Done: true, Problem: fmt.Sprintf(
			"lastcall's sender stopped, as %d MiB of records were waiting for a link that was broken or too slow", maxBacklog>>20)})
	})
	s.finish = func() {
		quit()
		reporting.Wait()
		stopLoad()
		report()
	}
	return nil
}

func (s *sender) stop() {
	if s.finish != nil {
		s.finish()
		s.finish = nil
	}
}

func (s *sender) close() {
	s.stop()
	_ = s.listener.Close()
}

func (s *sender) collect(record timeline.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if record.Request != nil {
		s.requests.Add(record.Request)
	} else {
		s.records = append(s.records, record)
	}
}

func (s *sender) drain() (packed []byte, records []timeline.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	records, s.records = s.records, nil
	return s.requests.Block(), records
}
