package diagnose

import (
	"maps"
	"slices"
	"time"

	"lastcall/timeline"
)

// Ledger pairs the marks of background work as they come. A drill asks it when to stop waiting.
type Ledger struct {
	books []*book
	logs  map[int]*containerLog
	// unseen says why marks may be missing.
	unseen []string
}

// containerLog is the log of one run of a container.
type containerLog struct {
	pod   string
	ended time.Duration
}

// book is one sort of work.
type book struct {
	timeline.Work
	pieces []*piece
	byKey  map[uint64]*piece
	// open has the pieces that have begun and not finished, and queues has them by log where they have no id.
	open   map[*piece]bool
	queues map[int][]*piece
	// paired counts the pieces that have both begun and finished.
	paired  int
	settled time.Duration
}

// piece is one job, message or run of a schedule.
type piece struct {
	begun, finished []timeline.Mark
	// answer is the last word on one that was asked about and is not finished.
	answer timeline.Mark
}

// NewLedger starts an empty ledger.
func NewLedger(work []timeline.Work) *Ledger {
	l := &Ledger{logs: map[int]*containerLog{}}
	for _, w := range work {
		l.books = append(l.books, &book{Work: w, byKey: map[uint64]*piece{}, open: map[*piece]bool{}, queues: map[int][]*piece{}, settled: never})
	}
	return l
}

// Add takes the marks of each log in the order written. Those of different logs may come in any order.
func (l *Ledger) Add(mark timeline.Mark) {
	switch {
	case mark.Kind == timeline.LogOpened:
		l.logs[mark.Log] = &containerLog{mark.Pod, never}
	case mark.Kind == timeline.LogEnded:
		l.logs[mark.Log] = &containerLog{mark.Pod, mark.At}
	case mark.Kind == timeline.WorkUnseen:
		l.unseen = append(l.unseen, mark.Text)
	case mark.Work < 0 || mark.Work >= len(l.books):
	case mark.Kind == timeline.WorkSettled:
		l.books[mark.Work].settled = mark.At
	default:
		l.books[mark.Work].add(mark)
	}
}

func (b *book) add(mark timeline.Mark) {
	p := b.pieceOf(mark)
	wasPaired := p.paired()
	switch mark.Kind {
	case timeline.WorkBegun:
		p.begun = append(p.begun, mark)
	case timeline.WorkFinished:
		p.finished = append(p.finished, mark)
	default:
		p.answer = mark
	}
	if p.paired() && !wasPaired {
		b.paired++
		delete(b.open, p)
	} else if len(p.begun) > 0 && len(p.finished) == 0 {
		b.open[p] = true
	}
}

func (b *book) pieceOf(mark timeline.Mark) *piece {
	counted := b.Way == timeline.ByCount || b.Way == timeline.ByIDs && mark.Key == 0
	queue := b.queues[mark.Log]
	if counted && mark.Kind == timeline.WorkFinished && len(queue) > 0 {
		b.queues[mark.Log] = queue[1:]
		return queue[0]
	}
	if p := b.byKey[mark.Key]; p != nil {
		return p
	}
	p := &piece{}
	if b.pieces = append(b.pieces, p); !counted {
		b.byKey[mark.Key] = p
	} else if mark.Kind == timeline.WorkBegun {
		b.queues[mark.Log] = append(queue, p)
	}
	return p
}

func (p *piece) paired() bool {
	return len(p.begun) > 0 && len(p.finished) > 0
}

// Proven reports whether a piece of the work has been seen from its beginning to its end.
func (l *Ledger) Proven(work int) bool {
	return l.books[work].paired > 0
}

// Awaited counts the pieces begun by a time that waiting may show finished. One with no id cannot
// finish anywhere else, so it is not among them.
func (l *Ledger) Awaited(work int, by time.Duration) (n int) {
	for p := range l.books[work].open {
		if first := p.begun[0]; first.At <= by && first.Key != 0 {
			n++
		}
	}
	return n
}

// Reading lists the pods with a log that has not been read to its end.
func (l *Ledger) Reading() (pods []string) {
	for _, number := range slices.Sorted(maps.Keys(l.logs)) {
		if log := l.logs[number]; log.ended == never {
			pods = append(pods, log.pod)
		}
	}
	return pods
}

// Broken reports whether marks may be missing, so that no wait can settle the matter.
func (l *Ledger) Broken() bool {
	return len(l.unseen) > 0
}

// ended is when the container that wrote a mark had ended.
func (l *Ledger) ended(mark timeline.Mark) time.Duration {
	if log := l.logs[mark.Log]; log != nil {
		return log.ended
	}
	return never
}
