package report

import (
	"slices"

	"lastcall/timeline"
)

// The pods share markBudget, and each has at least leastMarks of each kind of event.
const markBudget, leastMarks = 500, 2

// shapes has the kinds of event with a drawing of their own, or with none because a band shows them.
var shapes = map[timeline.Kind]string{
	timeline.EndpointReady: "endpoint-added", timeline.EndpointRemoved: "endpoint-removed",
	timeline.Registered: "registry-added", timeline.Deregistered: "registry-removed",
	timeline.Restarted: "restart", timeline.Exit: "container-exit",
	timeline.Warning: "warning", timeline.PreStopFailed: "warning", timeline.ProbeKilled: "warning",
	timeline.WorkLost: "warning", timeline.WorkCut: "warning", timeline.WorkTwice: "warning",
	timeline.Created: "", timeline.Started: "", timeline.Listening: "", timeline.Ready: "", timeline.Deleted: "",
	timeline.PreStop: "", timeline.Signal: "", timeline.Gone: "", timeline.Process: "", timeline.SpringBoot: "",
}

// toldElsewhere has the kinds that drawLife has as they were judged, and the logs.
var toldElsewhere = []timeline.Kind{timeline.ListenerClosed, timeline.Kill, timeline.Log, timeline.ServerProcess}

func (c *chart) addEvents(events []timeline.Event) {
	type sort struct {
		pod  string
		kind timeline.Kind
	}
	seen, most := map[sort]int{}, max(leastMarks, markBudget/max(1, len(c.Lanes)))
	exits := exitsAmongSeveral(events)
	for i := range events {
		e := &events[i]
		l := c.byPod[e.Pod]
		if l == nil || e.Pod == "" || slices.Contains(toldElsewhere, e.Kind) || e.Kind == timeline.Exit && exits[e.Pod][e.Container] != e {
			continue
		}
		if seen[sort{e.Pod, e.Kind}]++; seen[sort{e.Pod, e.Kind}] > most {
			continue
		}
		shape, known := shapes[e.Kind]
		if !known {
			shape = "event"
		}
		if l.Exit != nil && millis(e.At) > *l.Exit && (e.Kind == timeline.NotReady || e.Kind == timeline.Warning) {
			shape = "" // the kubelet is only catching up
		}
		title := string(e.Kind)
		if e.Container != "" {
			title += " (" + e.Container + ")"
		}
		if e.Source == timeline.Inferred {
			title += ", inferred"
		}
		l.Marks = append(l.Marks, mark{shape, millis(e.At), clip(oneLine(title), lineLimit), c.Texts.add(e.Text)})
	}
}

// exitsAmongSeveral has, for pods of several containers, the most exact sighting of each one's exit.
func exitsAmongSeveral(events []timeline.Event) map[string]map[string]*timeline.Event {
	exits := map[string]map[string]*timeline.Event{}
	for i := range events {
		if e := &events[i]; e.Kind == timeline.Exit {
			if exits[e.Pod] == nil {
				exits[e.Pod] = map[string]*timeline.Event{}
			}
			if best := exits[e.Pod][e.Container]; best == nil || e.Within < best.Within {
				exits[e.Pod][e.Container] = e
			}
		}
	}
	for pod, containers := range exits {
		if len(containers) == 1 {
			delete(exits, pod)
		}
	}
	return exits
}

// listing is how many pods a list had. Each change is a moment and the count from then on.
type listing struct {
	Name    string       `json:"name"`
	Changes [][2]float64 `json:"changes"`
}

func listings(events []timeline.Event) []listing {
	all := []listing{}
	add := func(name string, in, out timeline.Kind) {
		l, listed := listing{Name: name}, map[string]bool{}
		for i := range events {
			switch e := &events[i]; e.Kind {
			case in:
				listed[e.Pod] = true
			case out:
				delete(listed, e.Pod)
			default:
				continue
			}
			l.Changes = append(l.Changes, [2]float64{millis(events[i].At), float64(len(listed))})
		}
		if len(l.Changes) > 0 {
			all = append(all, l)
		}
	}
	add("Ready endpoints", timeline.EndpointReady, timeline.EndpointRemoved)
	add("Registry entries", timeline.Registered, timeline.Deregistered)
	return all
}
