package drill

import (
	"fmt"
	"time"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/timeline"
)

const (
	// A sender that is woken frozenFor late may time requests out, and then sends its arrears at once.
	frozenFor, catchUp = time.Second, time.Second
	// With no report for cutOffFor, a sender may have missed news of the pods too. The watches' retries
	// take longer the longer the break, up to rewatchWithin.
	cutOffFor, rewatchWithin = time.Second, 30 * time.Second
	// maxDrift is how far a sender's clock may be seen to have moved.
	maxDrift = 50 * time.Millisecond
	// Each sender numbers its pieces of work from 1.
	senderKeyShift = 48
)

// feed puts one sender's records in the recording, and adds what they show of lastcall's own faults.
type feed struct {
	*Drill
	index  int
	sender *cluster.Agent
	direct bool
	lag    time.Duration
	// named says that each connection's pod should be known.
	named   bool
	heardAt time.Duration
	// In the span from staleFrom to staleUntil the sender may dial pods that are gone.
	staleFrom, staleUntil time.Duration
}

func (d *Drill) newFeed(index int, sender *cluster.Agent) *feed {
	return &feed{Drill: d, index: index, sender: sender, direct: d.setup.Direct, lag: d.setup.RoutingLag, named: d.plan.URL == "", heardAt: d.now()}
}

// run returns after the sender's last report, with the bound on its times.
func (f *feed) run() (within time.Duration, err error) {
	err = hear(f.sender, f.take)
	if f.noteStale(); err != nil {
		return 0, err
	}
	first := f.sender.Clock
	last, _, err := f.sender.Survey()
	if err != nil {
		return 0, fmt.Errorf("reading the sender's clock: %w", err)
	}
	drift := (last.Offset - first.Offset).Abs()
	if drift-first.Within-last.Within > maxDrift {
		f.note(timeline.Blind, f.now(), 0, fmt.Sprintf("its clock moved by %s against lastcall's", drift.Round(time.Millisecond)))
	}
	return max(first.Within, drift+last.Within), nil
}

func (f *feed) take(report agent.Report) {
	if report.Listing != nil {
		f.observer.SeeRegistry(*report.Listing)
	}
	f.checkLink()
	f.traffic.add(f.index, report)
	var unnamedAt time.Duration
	for i := range report.Requests {
		r := &report.Requests[i]
		if f.named && r.Connected && r.Backend == "" {
			unnamedAt = max(unnamedAt, r.Sent)
		}
		f.recorder.add(timeline.Record{Request: r})
	}
	if unnamedAt > 0 {
		f.note(timeline.Blind, unnamedAt, 0, "the node's watcher did not name the pod of every connection")
	}
	for _, r := range report.Records {
		if s := r.Sample; s != nil {
			if s.Sender = f.index; s.Late >= frozenFor {
				f.note(timeline.Impaired, s.To+catchUp, s.To+catchUp-s.From, "lastcall's sender stood still, paused or starved of CPU, and that can make requests fail.")
			}
		} else if r.Mark != nil && r.Mark.Key != 0 {
			r.Mark.Key += uint64(f.index) << senderKeyShift
		}
		f.recorder.add(r)
	}
}

func (f *feed) checkLink() {
	now := f.now()
	if gap := now - f.heardAt; f.direct && gap > cutOffFor {
		if f.staleUntil == 0 {
			f.staleFrom = f.heardAt
		}
		f.staleUntil = max(f.staleUntil, now+f.lag+min(2*gap, rewatchWithin))
	} else if now > f.staleUntil {
		f.noteStale()
	}
	f.heardAt = now
}

func (f *feed) noteStale() {
	if until := min(f.staleUntil, f.now()); until > 0 {
		f.note(timeline.Impaired, until, until-f.staleFrom, "The link to lastcall's sender was down, so it may have dialled pods that were long gone.")
		f.staleUntil = 0
	}
}

func (f *feed) note(kind timeline.Kind, at, within time.Duration, text string) {
	f.recorder.add(timeline.Record{Event: &timeline.Event{At: at, Within: within, Kind: kind, Source: timeline.Source(agent.Sender), Text: text}})
}
