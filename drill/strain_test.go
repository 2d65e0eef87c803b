package drill

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"lastcall/agent"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// rest plays a report a second, and gives when the load was first steady, or why it never was.
func rest(rate float64, busy float64, request func(at time.Duration) timeline.Request) string {
	d := New(planOf(0, scenarios.Class{Rate: rate}), Options{})
	d.setup.Replicas = 50
	d.traffic = newTraffic(d.plan.Classes, make([]timeline.Sender, 1), false)
	for at := time.Second; at < time.Minute; at += time.Second {
		d.traffic.add(0, agent.Report{At: at, Requests: []timeline.Request{request(at)}, Records: []timeline.Record{{Sample: &timeline.Sample{To: at, Busy: busy}}}})
		if steady, err := d.checkStrain(0); err != nil {
			return err.Error()
		} else if steady {
			return fmt.Sprint("steady at ", at)
		}
	}
	return "no answer"
}

func TestALoadThatTheMachineCannotGiveIsNotBlamedOnTheService(t *testing.T) {
	ending := func(outcome timeline.Outcome, late time.Duration) func(time.Duration) timeline.Request {
		return func(at time.Duration) timeline.Request {
			return timeline.Request{Conn: timeline.Fresh, Due: at - late, Sent: at, End: at, Outcome: outcome, Detail: "no sockets"}
		}
	}
	for i, c := range []struct{ got, want string }{
		{rest(10, 1, ending(timeline.OK, time.Second)), "steady at 1s"},
		{rest(1000, 1, ending(timeline.OK, 0)), "steady at 2s"},
		{rest(1000, 0.5, ending(timeline.Timeout, 0)), "steady at 2s"},
		{rest(1000, 1, ending(timeline.OK, time.Second)), "sends requests 1s late"},
		{rest(0, 1, ending(timeline.OK, time.Second)), "sends requests 1s late"},
		{rest(10, 0, ending(timeline.Unsent, 0)), "could not send some requests: no sockets"},
		{rest(1000, 1, ending(timeline.Timeout, 0)), "has no CPU to spare"},
	} {
		if !strings.Contains(c.got, c.want) {
			t.Errorf("case %d: want %q, got %q", i, c.want, c.got)
		}
	}
}

func TestTrafficWaitsForEverySender(t *testing.T) {
	traffic := newTraffic(planOf(2, scenarios.Class{}).Classes, []timeline.Sender{{Node: "a"}, {Node: "b"}}, false)
	traffic.add(0, agent.Report{At: 9, Records: []timeline.Record{{Probes: &timeline.Probes{First: 7}}}, Requests: []timeline.Request{{Conn: timeline.Fresh, Outcome: timeline.OK, End: 8}}})
	traffic.add(1, agent.Report{At: 5})
	if lacks := traffic.unserved(0); traffic.at != 5 || !strings.Contains(lacks, "on the node b") {
		t.Errorf("at %d, %q", traffic.at, lacks)
	}
}

// The capacity is measured straight on a pod, which works before kube-proxy routes the Service.
func TestTrafficWaitsForTheRoute(t *testing.T) {
	traffic := newTraffic(planOf(1, scenarios.Class{}).Classes, []timeline.Sender{{Node: "a"}}, false)
	traffic.add(0, agent.Report{At: 3, Requests: []timeline.Request{{Conn: timeline.Fresh, Outcome: timeline.OK, End: 2}}})
	if traffic.unserved(0) == "" {
		t.Error("the sender counts as served before any probe succeeded")
	}
	traffic.add(0, agent.Report{At: 9, Records: []timeline.Record{{Probes: &timeline.Probes{First: 7}}}})
	if missing, reachedAt := traffic.unserved(0), traffic.reachedByAll(); missing != "" || reachedAt != 7 {
		t.Errorf("got %q, and the route working from %d", missing, reachedAt)
	}
}
