package scenarios

import (
	"cmp"
	"math"

	"go.yaml.in/yaml/v3"

	"lastcall/timeline"
)

// The classes that --short and --long set.
const (
	shortName = "short"
	longName  = "long"
)

func (r *reader) classes(v value) (classes []Class) {
	lines := map[string]int{}
	for _, item := range r.listUpTo(v, maxClasses) {
		if item.Kind != yaml.MappingNode {
			r.fail(item, "expected a class, as in {name: short, path: /}")
			continue
		}
		c := r.class(item)
		if line, taken := lines[c.Name]; taken && c.Name != "" {
			r.fail(item, "the class on line %d is also named %q", line, c.Name)
		}
		lines[c.Name] = item.Line
		classes = append(classes, c)
	}
	return classes
}

func (r *reader) class(v value) Class {
	f := r.fields(v, classKeys)
	if !f["name"].given() {
		r.fail(v, "a class needs a name, such as short or long")
	}
	c := Class{
		Name:     parsed(r, f["name"], parseName),
		Protocol: cmp.Or(parsed(r, f["protocol"], parseProtocol), HTTP1),
		Rate:     r.number(f["rate"], "/s", minRate, maxRate),
		Timeout:  r.timeLimit(f["timeout"]),
		Budget:   r.budget(f["budget"]),
	}
	r.lifetime(f, &c)
	if c.Protocol == GRPC {
		c.Descriptors = r.contents(f["descriptors"])
	} else {
		r.refuse(f, "needs protocol: grpc", "descriptors")
	}

	chain := chainReader{reader: r, class: &c, known: map[string]bool{Unique: true}}
	if f["targets"].given() {
		chain.targets(f)
		return c
	}
	chain.link(f)
	for _, item := range r.listUpTo(f["then"], maxThen) {
		if item.null() {
			r.fail(item, "expected a request, as in {path: /}")
		}
		chain.link(r.fields(item, requestKeys))
	}
	return c
}

// lifetime settles whether the class is long, a stream, or neither.
func (r *reader) lifetime(f fields, c *Class) {
	c.Stream = r.boolean(f["stream"])
	switch {
	case c.Protocol.alwaysStreams():
		if f["stream"].given() && !c.Stream {
			r.fail(f["stream"], "%s is always a stream", c.Protocol)
		}
		c.Stream = true
	case c.Stream && c.Protocol != GRPC:
		r.fail(f["stream"], "needs protocol grpc, websocket or sse: for a slow HTTP answer, use long")
	}
	c.Long = c.Name == longName && !c.Stream
	if long := f["long"]; long.given() && isDurationLike(long.Value) {
		r.check(long, errMisplacedDuration)
	} else if long.given() {
		c.Long = r.boolean(long)
	}
	if !c.Stream {
		r.refuse(f, "applies only to a stream: for other requests, set rate", "open")
		return
	}
	c.Open = r.integer(f["open"], 1, maxOpen)
	r.refuse(f, "a stream cannot be part of a chain", "then", "capture")
	if c.Long {
		r.fail(f["long"], "a stream stays open anyway: remove this key")
	}
}

func (r *reader) budget(v value) timeline.Budget {
	f := r.fields(v, budgetKeys)
	return timeline.Budget{
		Lost:        r.integer(f["lost"], 0, math.MaxInt32),
		LostPercent: r.number(f["lostPercent"], "%", 0, 100),
		P99:         r.timeLimit(f["p99"]),
		Max:         r.timeLimit(f["max"]),
	}
}
