package main

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"time"

	"lastcall/timeline"
)

var (
	span = flag.Duration("span", 2*time.Second, "how long each load runs")
	// A shared host's speed changes from second to second.
	rounds = flag.Int("rounds", 5, "how many turns lastcall and its peer take, of which the median ratio counts")
	// An open loop has no other way to go as fast as it can.
	topRate = flag.Int("top", 200_000, "a rate that lastcall cannot keep up, for going flat out")
)

// flatOutConnections each send their next request as soon as they have an answer.
const flatOutConnections = "64"

// generator sends load to a server from the measured core.
type generator func(dir, address string, how speech) (effort, error)

// effort is what a generator got served, and at what cost.
type effort struct {
	name   string
	served int
	cpu    time.Duration
	// late is the 99th percentile of how long after its time a request left.
	late time.Duration
	// halfway and peak are the most memory that it had held by then and by the end.
	halfway, peak int
}

func (e effort) perCPUSecond() float64 {
	return float64(e.served) / e.cpu.Seconds()
}

func (e effort) String() string {
	return fmt.Sprintf("%s%.0f for each CPU-second, at %.0f/s", e.name, e.perCPUSecond(), float64(e.served)/span.Seconds())
}

func keptAliveFlatOut(dir string) (result, error) {
	return compare(dir, plain, lastcall(timeline.KeptAlive, *topRate), vegetaAttack("-rate=0", "-max-workers="+flatOutConnections))
}

func keptAliveBesideWrk(dir string) (result, error) {
	return compare(dir, plain, lastcall(timeline.KeptAlive, *topRate), wrk)
}

func freshFlatOut(dir string) (result, error) {
	return compare(dir, plain, lastcall(timeline.Fresh, *topRate), vegetaAttack("-rate=0", "-max-workers="+flatOutConnections, "-keepalive=false"))
}

// lateness is of the usual mix, half fresh and half kept-alive.
func lateness(dir string) (result, error) {
	ours, err := against(dir, plain, lastcall("", 5000))
	return result{ours: fmt.Sprintf("%.2f ms", ours.late.Seconds()*1000), peer: "the schedule"}, err
}

func compare(dir string, how speech, us, them generator) (result, error) {
	results := make([]result, max(1, *rounds))
	for i := range results {
		ours, err := against(dir, how, us)
		if err != nil {
			return result{}, err
		}
		theirs, err := against(dir, how, them)
		if err != nil {
			return result{}, err
		}
		results[i] = result{ours.String(), theirs.String(), ours.perCPUSecond() / theirs.perCPUSecond()}
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.ratio, b.ratio) })
	median := results[len(results)/2]
	median.peer += fmt.Sprintf(" (ratios from %.2f to %.2f)", results[0].ratio, results[len(results)-1].ratio)
	return median, nil
}

// against gives each generator a server of its own, so that none meets another's closed connections.
func against(dir string, how speech, generate generator) (effort, error) {
	address, stop, err := startNginx(dir, how)
	if err != nil {
		return effort{}, err
	}
	defer stop()
	return generate(dir, address, how)
}
