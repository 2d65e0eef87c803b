package diagnose

import (
	"math/bits"
	"slices"
	"time"

	"lastcall/timeline"
)

// findUsual finds each class's median time to be served.
func (j *judge) findUsual() {
	j.scratch = make([]time.Duration, 0, len(j.all))
	for number := range j.Setup.Classes {
		class, took := &j.Setup.Classes[number], j.scratch
		for i := range j.all {
			if a := &j.all[i]; a.class == class && a.Outcome == timeline.OK && !a.Method.IsPartial() && (a.Link == 0 || class.InTurn) {
				took = append(took, a.End-a.Sent)
			}
		}
		if len(took) > 0 && !class.Imported {
			j.usual[number] = quantile(took, 0.5)
		}
	}
}

// longest is the usual time of the slowest class, or the declared duration of the slowest request.
func (j *judge) longest() time.Duration {
	d := j.getLongDuration()
	for class, usual := range j.usual {
		if !j.Setup.Classes[class].Stream {
			d = max(d, usual)
		}
	}
	return d
}

// latencies gives the times, from when they were due, of a class's served requests in a step or,
// with none, in the run. They last until the next call.
func (j *judge) latencies(class string, s *step) []time.Duration {
	took, attempts := j.scratch, j.all
	if s != nil {
		attempts = s.stretch
	}
	for _, a := range attempts {
		if a.Fate == Served && a.ClassName == class && !a.class.Stream && !a.Method.IsPartial() && (s == nil || a.step == s) {
			took = append(took, a.End-a.Due)
		}
	}
	return took
}

// quantile reorders the times. It sorts only the few that fall near the one wanted.
func quantile(times []time.Duration, q float64) time.Duration {
	// As in a float, a bucket is a power of two and the first bits after it.
	const fineBits = 6
	bucket := func(d time.Duration) int {
		n := uint64(max(0, d))
		shift := max(0, bits.Len64(n)-fineBits-1)
		return shift<<fineBits + int(n>>shift)
	}
	var sizes [64 << fineBits]int
	for _, d := range times {
		sizes[bucket(d)]++
	}
	rank, wanted := min(len(times)-1, int(q*float64(len(times)))), 0
	for ; rank >= sizes[wanted]; wanted++ {
		rank -= sizes[wanted]
	}
	near := 0
	for i, d := range times {
		if bucket(d) == wanted {
			times[near], times[i], near = d, times[near], near+1
		}
	}
	slices.Sort(times[:near])
	return times[rank]
}
