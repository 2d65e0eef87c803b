package drill

import (
	"slices"
	"testing"
	"time"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/timeline"
)

func TestAToolsOwnStartAndStopLoseNothing(t *testing.T) {
	request := func(outcome timeline.Outcome, connected bool, sent, end time.Duration) timeline.Request {
		return timeline.Request{Outcome: outcome, Connected: connected, Sent: sent, End: end}
	}
	reports := make(chan agent.Report, 1)
	reports <- agent.Report{Done: true, Problem: "cut short", Requests: []timeline.Request{
		request(timeline.Refused, false, 1, 2),
		request(timeline.OK, true, 3, 4),
		request(timeline.Timeout, false, 2, 30), // dialled before the first answer
		request(timeline.Refused, false, 10, 11),
		request(timeline.Garbled, true, 40, 61),
		request(timeline.Closed, true, 55, 61),
		request(timeline.Timeout, true, 40, 70), // hung since the step, and awaited
	}}
	close(reports)
	results := &toolResults{class: 2, over: 50, interrupted: 60}
	var got []timeline.Outcome
	results.follow(&cluster.Agent{Link: &agent.Link{Reports: reports}}, func(r timeline.Record) {
		if r.Request.Class == 2 {
			got = append(got, r.Request.Outcome)
		}
	})
	if want := []timeline.Outcome{timeline.OK, timeline.Refused, timeline.Abandoned, timeline.Abandoned, timeline.Timeout}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if results.problem != "cut short" || results.failure.Sent != 10 {
		t.Errorf("the problem is %q, and the first failure %+v", results.problem, results.failure)
	}
}
