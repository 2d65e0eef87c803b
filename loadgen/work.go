package loadgen

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"

	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// A piece of work is asked about again after a quarter of its age, within these bounds.
	leastAskPause, mostAskPause = 250 * time.Millisecond, 2 * time.Second
	// These bound the sender's connections and memory.
	maxAsks, maxUnfinished = 32, 20_000
)

// notYet has the failing statuses that speak of the work, and not of the request or the server.
var notYet = []int{http.StatusNotFound, http.StatusConflict, http.StatusGone, http.StatusLocked, http.StatusTooEarly}

// asker follows the work that a class hands in. Its requests are no part of the load, and have no records.
type asker struct {
	scenarios.Ask
	class      *class
	turns      chan struct{}
	pieces     atomic.Uint64
	unfinished atomic.Int64
	overrun    atomic.Bool
}

func newAskers(of scenarios.Class, target protocol.Target) (askers []*asker, err error) {
	for _, ask := range of.Asks {
		of.Chain = []scenarios.Request{ask.Request}
		client, err := protocol.New(of, target)
		if err != nil {
			return nil, fmt.Errorf("asking about its work: %w", err)
		}
		askers = append(askers, &asker{Ask: ask, class: &class{Class: of, client: client}, turns: make(chan struct{}, maxAsks)})
	}
	return askers, nil
}

func (l *Load) prepareAskers(c *class, problem func(error)) bool {
	return !slices.ContainsFunc(c.askers, func(a *asker) bool { return !l.prepare(a.class, problem) })
}

// handedIn takes the values of a chain that was served, and the backend of its first link.
func (l *Load) handedIn(c *class, values map[string]string, backend string) {
	for _, a := range c.askers {
		if a.unfinished.Load() >= maxUnfinished {
			if !a.overrun.Swap(true) {
				l.mark(timeline.Mark{At: l.now(), Kind: timeline.WorkUnseen, Text: fmt.Sprintf("more than %d pieces were unfinished at once", maxUnfinished)})
			}
			continue
		}
		a.unfinished.Add(1)
		piece := timeline.Mark{At: l.now(), Work: a.Work, Key: a.pieces.Add(1)}
		begun := piece
		begun.Kind, begun.ID, begun.Backend = timeline.WorkBegun, timeline.ShownID(values[a.ID]), backend
		l.mark(begun)
		l.tasks.Go(func() {
			defer a.unfinished.Add(-1)
			l.mark(l.askUntilFinished(a, piece, values))
		})
	}
}

func (l *Load) mark(mark timeline.Mark) {
	l.emit(timeline.Record{Mark: &mark})
}

// askUntilFinished gives the last word on a piece, which is that it is finished unless the load stops first.
func (l *Load) askUntilFinished(a *asker, last timeline.Mark, values map[string]string) timeline.Mark {
	began := last.At
	last.Kind, last.Text = timeline.WorkUnanswered, "its turn never came"
	for last.Kind != timeline.WorkFinished && pause(l.ctx, min(max(leastAskPause, (l.now()-began)/4), mostAskPause)) {
		a.turns <- struct{}{}
		kind, text := a.judge(l.ask(a, values))
		<-a.turns
		if l.ctx.Err() == nil {
			last.At, last.Kind, last.Text = l.now(), kind, text
		}
	}
	return last
}

func (l *Load) ask(a *asker, values map[string]string) (answer timeline.Request) {
	deadline := time.Now().Add(a.class.Timeout)
	conn, err := l.route.dial(nil, deadline, false)
	if err != nil {
		answer.Outcome, answer.Detail = protocol.Classify(err)
		return answer
	}
	defer context.AfterFunc(l.ctx, func() { _ = conn.Close() })()
	session := l.open(a.class, conn)
	defer session.Close()
	session.Do(a.class.client, protocol.Call{Values: values, Last: true, Deadline: deadline}, &answer)
	conn.rest(answer.Outcome, false)
	return answer
}

func (a *asker) judge(answer timeline.Request) (kind timeline.MarkKind, text string) {
	pending := answer.Status < http.StatusMultipleChoices || slices.Contains(notYet, answer.Status)
	if a.class.Protocol == scenarios.GRPC {
		pending = slices.Contains([]codes.Code{codes.OK, codes.NotFound, codes.FailedPrecondition}, codes.Code(answer.Status))
	}
	switch {
	case answer.Outcome == timeline.OK:
		return timeline.WorkFinished, ""
	case answer.Outcome == timeline.BadContent, answer.Outcome == timeline.BadStatus && pending:
		return timeline.WorkPending, answer.Detail
	}
	return timeline.WorkUnanswered, cmp.Or(answer.Detail, string(answer.Outcome))
}
