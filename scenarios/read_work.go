package scenarios

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"lastcall/timeline"
)

const defaultSettle = 30 * time.Second

// work reads the sorts of background work, and adds their asks to the classes.
func (r *reader) work(v value, classes []Class) (all []Work) {
	lines := map[string]int{}
	for i, item := range r.listUpTo(v, maxWork) {
		if item.Kind != yaml.MappingNode {
			r.fail(item, "expected a mapping, as in {started: job began, finished: job done}")
			continue
		}
		f := r.fields(item, workKeys)
		w := Work{
			Name:        cmp.Or(parsed(r, f["name"], parseName), "work"),
			ExactlyOnce: r.boolean(f["exactlyOnce"]),
			Settle:      cmp.Or(r.timeLimit(f["settle"]), defaultSettle),
		}
		const oneWay = "give one way to follow the work: request and ask, started and finished, or command"
		switch {
		case f["request"].given() && f["ask"].given():
			r.refuse(f, oneWay, "started", "finished", "command")
			w.Way = timeline.ByAsking
			r.ask(f, i, classes)
		case f["started"].given() && f["finished"].given():
			r.refuse(f, oneWay, "request", "ask", "command")
			r.logPatterns(f, &w)
		case f["command"].given():
			r.refuse(f, oneWay, "request", "ask", "started", "finished")
			w.Way, w.Command = timeline.ByCommand, r.command(f["command"])
		default:
			r.fail(item, oneWay)
		}
		if w.ExactlyOnce && w.Way != "" && w.Way != timeline.ByIDs {
			r.fail(f["exactlyOnce"], "only started and finished patterns with an id group can show work done twice")
		}
		if line, taken := lines[w.Name]; taken {
			r.fail(item, "the work on line %d is also named %q: give each its own name", line, w.Name)
		}
		lines[w.Name] = item.Line
		all = append(all, w)
	}
	return all
}

func (r *reader) logPatterns(f fields, w *Work) {
	w.Started, w.Finished = r.pattern(f["started"]), r.pattern(f["finished"])
	var hasID []bool
	for key, text := range map[string]string{"started": w.Started, "finished": w.Finished} {
		if pattern, err := regexp.Compile(text); err == nil && pattern.MatchString("") {
			r.fail(f[key], "matches an empty line: give words that only this line of the log has")
		} else if err == nil {
			hasID = append(hasID, IDGroup(pattern) > 0)
		}
	}
	switch {
	case len(hasID) < 2:
	case w.Started == w.Finished:
		r.fail(f["finished"], "is the same as started")
	case hasID[0] != hasID[1]:
		r.fail(f["finished"], "both patterns need a group for the id, or neither: write (?:a|b) for a group that is not the id")
	case hasID[0]:
		w.Way = timeline.ByIDs
	default:
		w.Way = timeline.ByCount
	}
}

func (r *reader) ask(f fields, work int, classes []Class) {
	name := r.text(f["request"])
	i := slices.IndexFunc(classes, func(c Class) bool { return c.Name == name })
	if i < 0 {
		r.fail(f["request"], "no class under requests is named %.40q", name)
		return
	}
	class := &classes[i]
	if class.Stream {
		r.fail(f["request"], "a stream has no answer to take an id from")
		return
	}
	if class.InTurn {
		r.fail(f["request"], "a class with targets cannot hand in work: write its request in the scenario")
		return
	}
	asking := Class{Protocol: class.Protocol}
	chain := chainReader{reader: r, class: &asking, known: map[string]bool{}}
	for _, request := range class.Chain {
		for _, c := range request.Captures {
			chain.known[c.Name] = true
		}
		if slices.Contains(request.placeholders(), Unique) {
			chain.known[Unique] = true
		}
	}
	chain.link(r.fields(f["ask"], askKeys))
	request := asking.Chain[0]
	if e := request.Expect; len(e.Status) == 0 && e.Contains == "" && e.Matches == "" {
		r.fail(f["ask"], "needs the answer that finished work gives, as in expect: {contains: done}")
	}
	ids := request.placeholders()
	if len(ids) == 0 {
		r.fail(f["ask"], "must name the work with a value that the class captures, as in path: \"/jobs/{{id}}\"")
		return
	}
	class.FromEnv = append(class.FromEnv, (&Scenario{Classes: []Class{asking}}).Secrets()...)
	class.Asks = append(class.Asks, Ask{Work: work, ID: ids[0], Request: request})
}
