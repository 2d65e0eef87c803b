package loadgen

import (
	"math"
	"slices"
	"sync"
	"time"

	"lastcall/timeline"
)

const (
	// MaxUtilization is the share of a pod's capacity that the default load takes. Connections are spread
	// at random, so queues form long before the capacity is reached.
	MaxUtilization = 1.0 / 3
	// A request that is faster than minMeasuredLatency is too fast for its queueing to be told from scheduling noise.
	minMeasuredLatency = 5 * time.Millisecond
	// The latency is the lowest of at least two samples, and of as many more as fit in samplingTime.
	minSamples, maxSamples = 2, 10
	samplingTime           = 300 * time.Millisecond
	// maxLinksPerSample bounds a sample of a class whose requests take turns.
	maxLinksPerSample = 8
	// The concurrency doubles from the first of these to the second, until requests queue.
	minConcurrency, maxConcurrency = 4, 64
	// A request has queued if it takes queuedFactor times the latency.
	queuedFactor = 1.7
	// A round that queued is repeated if it was shorter than repeatBelow, since one stall of the machine can explain it.
	repeatBelow = 500 * time.Millisecond
	retryDelay  = 50 * time.Millisecond
	// minKeepAliveRate keeps one connection to each pod from idling for maxIdle.
	minKeepAliveRate = 1.25
)

// capacityMeter measures what one backend can serve of a short class, before the class's load starts.
// Its requests are recorded like any other.
type capacityMeter struct {
	load  *Load
	class *class
}

// measure returns the capacity, with the Rate that follows from it. It waits until the service serves the
// class, and ok is false if the load stops first.
func (m capacityMeter) measure() (capacity timeline.Capacity, ok bool) {
	l, c := m.load, m.class
	capacity = timeline.Capacity{Class: c.index, Rate: DefaultRate(c.Class)}
	if c.Rate > 0 {
		capacity.Rate = c.Rate / float64(l.count(l.routes))
	}
	share := m.computeShare()
	// computeDemand gives the concurrency that a backend needs to take the load at that share of its capacity.
	computeDemand := func(latency time.Duration) float64 {
		if latency < minMeasuredLatency {
			return 0
		}
		return capacity.Rate * latency.Seconds() / share
	}
	if capacity.Latency, ok = m.measureLatency(func(latency time.Duration) bool { return computeDemand(latency) <= 1 }); !ok {
		return capacity, false
	}
	demand := computeDemand(capacity.Latency)
	for concurrency := minConcurrency; demand > 1 && concurrency <= maxConcurrency; concurrency *= 2 {
		if capacity.MaxRate = m.measureMaxRate(concurrency, capacity.Latency); capacity.MaxRate > 0 || float64(concurrency) >= demand {
			break
		}
	}
	if capacity.MaxRate > 0 && c.Rate == 0 {
		capacity.Rate = min(capacity.Rate, capacity.MaxRate*share)
	}
	capacity.At = l.now()
	return capacity, l.ctx.Err() == nil
}

// computeShare returns the share of a backend's capacity that this class of this sender may take.
func (m capacityMeter) computeShare() float64 {
	shortCount, hasLong := 0, false
	for _, c := range m.load.classes {
		if hasLong = hasLong || c.Long; c.isShort() {
			shortCount++
		}
	}
	share := MaxUtilization / float64(shortCount*max(1, m.load.plan.SenderCount))
	if hasLong { // long requests take all workers but one
		return share / 2
	}
	return share
}

// measureLatency sends requests one at a time, and ends early at a latency for which isLowEnough holds.
func (m capacityMeter) measureLatency(isLowEnough func(time.Duration) bool) (latency time.Duration, ok bool) {
	l, linkCount := m.load, 1
	if m.class.InTurn {
		linkCount = min(len(m.class.Chain), maxLinksPerSample)
	}
	latency = math.MaxInt64
	for sampleCount, total := 0, time.Duration(0); sampleCount < minSamples || sampleCount < maxSamples && total < samplingTime; {
		start, isServed := l.now(), true
		for range linkCount {
			isServed = m.send(l.pick(l.routes)) && isServed
		}
		if elapsed := l.now() - start; isServed {
			sampleCount, total, latency = sampleCount+1, total+elapsed, min(latency, elapsed/time.Duration(linkCount))
		} else if !pause(l.ctx, retryDelay) {
			return 0, false
		}
		if sampleCount > 0 && isLowEnough(latency) {
			break
		}
	}
	return latency, true
}

// measureMaxRate returns a backend's capacity in requests per second, or zero if it serves that concurrency without queueing.
func (m capacityMeter) measureMaxRate(concurrency int, latency time.Duration) float64 {
	durations := m.sendConcurrently(concurrency)
	maxRate := estimateMaxRate(durations, latency)
	if maxRate > 0 && slices.Max(durations) < repeatBelow {
		second := estimateMaxRate(m.sendConcurrently(concurrency), latency)
		if second == 0 {
			return 0
		}
		maxRate = max(maxRate, second)
	}
	if m.load.route.blind { // a proxy has spread the requests over all backends
		return maxRate / float64(m.load.count(m.load.routes))
	}
	return maxRate
}

// estimateMaxRate takes the durations of requests that started together. It returns zero if none queued.
func estimateMaxRate(durations []time.Duration, latency time.Duration) float64 {
	workerCount := 0
	for _, duration := range durations {
		if duration.Seconds() < queuedFactor*latency.Seconds() {
			workerCount++
		}
	}
	if workerCount == len(durations) {
		return 0
	}
	// Threads that share a core all finish late, so the overall throughput counts too.
	return max(float64(workerCount)/latency.Seconds(), float64(len(durations))/slices.Max(durations).Seconds())
}

// sendConcurrently starts that many requests to one backend at once, and returns their durations.
func (m capacityMeter) sendConcurrently(concurrency int) []time.Duration {
	l := m.load
	b := l.pick(l.routes)
	durations := make([]time.Duration, concurrency)
	var senders sync.WaitGroup
	for i := range durations {
		senders.Go(func() {
			start := l.now()
			m.send(b)
			durations[i] = l.now() - start
		})
	}
	senders.Wait()
	return durations
}

// send runs the class's chain, starting straight at backend b, as a Service may not route yet. If b is nil or refuses, the
// request takes the route, so that its failure is recorded.
func (m capacityMeter) send(b *backend) (isServed bool) {
	l, start := m.load, m.load.now()
	var over pooled
	if b != nil {
		if conn, err := l.dialBackend(nil, b.address, time.Now().Add(dialTimeout), false); err == nil {
			over.route = conn
		}
	}
	return l.send(m.class, timeline.Fresh, start, over)
}
