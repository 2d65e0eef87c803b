package agent

import (
	"fmt"
	"slices"
	"time"

	"lastcall/loadgen"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// lateNews is how late a sender may hear of a deletion and still time a pod's last long requests.
const lateNews = time.Second

// news notices when a broken link has kept the load from steering for a pod's worst case.
type news struct {
	now      func() time.Duration
	steers   bool
	stopping map[string]bool
}

func newNews(plan loadgen.Plan, now func() time.Duration) news {
	long := slices.ContainsFunc(plan.Classes, func(c scenarios.Class) bool { return c.Long && !c.Stream })
	return news{now: now, steers: long && !plan.Second}
}

func (n *news) check(told Backends, emit func(timeline.Record)) {
	late, known := n.now()-told.At, n.stopping
	n.stopping = map[string]bool{}
	for _, b := range told.List {
		if n.stopping[b.Name] = b.Stopping; b.Stopping && !known[b.Name] && n.steers && told.At != 0 && late > lateNews {
			emit(timeline.Record{Event: &timeline.Event{At: told.At, Kind: timeline.Blind, Source: timeline.Source(Sender), Text: fmt.Sprintf(
				"it heard %.0f s late that pod %s was deleted, and could not time that pod's last long requests", late.Seconds(), b.Name)}})
		}
	}
}
