package drill

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/observe"
	"lastcall/scenarios"
)

func planOf(senders int, classes ...scenarios.Class) *Plan {
	for i := range classes {
		classes[i].Chain = append(classes[i].Chain, scenarios.Request{})
	}
	return &Plan{
		Senders: senders, Classes: classes, Repeat: 1, Steps: []scenarios.Step{{Kind: scenarios.Restart}}, DeployTimeout: 5 * time.Minute,
	}
}

func TestThereAreAsManySendersAsTheLoadNeeds(t *testing.T) {
	for i, c := range []struct {
		class scenarios.Class
		want  int
	}{
		{scenarios.Class{}, 1},
		{scenarios.Class{Rate: 5000}, 1},
		{scenarios.Class{Rate: 5001}, 2},
		{scenarios.Class{Rate: 5000, Chain: make([]scenarios.Request, 1)}, 3},
		{scenarios.Class{Rate: 5000, Chain: make([]scenarios.Request, 1), InTurn: true}, 1},
		{scenarios.Class{Stream: true, Open: 5000}, 1},
		{scenarios.Class{Stream: true, Open: 20_000}, 3},
	} {
		p := planOf(0, c.class)
		if err := p.checkScale(3); p.senders() != c.want || err != nil {
			t.Errorf("case %d has %d senders, and %v", i, p.senders(), err)
		}
	}
}

func TestTheDefaultLoadFitsBesideARate(t *testing.T) {
	p := planOf(0, scenarios.Class{Rate: 5000}, scenarios.Class{})
	if err := p.checkScale(3); err != nil {
		t.Error(err)
	}
}

func TestALoadPastTheLimitsIsRefused(t *testing.T) {
	long := planOf(0, scenarios.Class{Rate: 50_000})
	long.Repeat = 500
	scaled := planOf(0, scenarios.Class{})
	scaled.Steps[0].Replicas = 200
	for want, err := range map[string]error{
		"set senders to 4":          planOf(2, scenarios.Class{Rate: 20_000}).checkScale(3),
		"at most 16 senders":        planOf(0, scenarios.Class{Rate: 100_000}).checkScale(3),
		"follows at most 1,000":     planOf(0, scenarios.Class{Rate: 100}).checkScale(1001),
		"give each class a rate":    scaled.checkScale(3),
		"at most 20 million record": long.checkScale(3),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestALoadThatANodeHasNoRoomForIsRefused(t *testing.T) {
	check := func(class scenarios.Class, machine agent.Machine, podsOn string, nodes ...string) error {
		var senders []*cluster.Agent
		for _, node := range nodes {
			senders = append(senders, &cluster.Agent{Link: &agent.Link{Machine: machine}, Node: node})
		}
		var pod observe.Pod
		pod.Node = podsOn
		return New(planOf(len(nodes), class), Options{}).checkMachines(senders, []observe.Pod{pod})
	}
	heavy, table := scenarios.Class{Rate: 10_000}, agent.Machine{Tracked: 65_536}
	for i, c := range []struct {
		err  error
		want string
	}{
		{check(heavy, table, "c", "a", "b"), "<nil>"},
		{check(heavy, table, "c", "a", "a"), "the node a tracks at most 65,536"},
		{check(heavy, table, "b", "a", "b"), "the node b tracks at most 65,536"},
		{check(heavy, agent.Machine{}, "a", "a", "a"), "<nil>"},
		{check(scenarios.Class{Stream: true, Open: 5000}, agent.Machine{Files: 1024}, "a", "a"), "may have 1,024 open files"},
	} {
		if !strings.Contains(fmt.Sprint(c.err), c.want) {
			t.Errorf("case %d: want %q, got %v", i, c.want, c.err)
		}
	}
}
