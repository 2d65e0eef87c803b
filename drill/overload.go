package drill

import (
	"fmt"
	"math"
	"time"

	"lastcall/loadgen"
	"lastcall/timeline"
)

const (
	// A rate above nearCapacity of the measured capacity is watched for overloadWindow, to see whether a queue builds up.
	nearCapacity   = 0.9
	overloadWindow = 2 * time.Second
	// It has if a request takes overloadFactor times its latency on an idle pod, plus overloadMargin.
	overloadFactor, overloadMargin = 3, 100 * time.Millisecond
)

// findOverload returns an error if a class's rate exceeds the service's capacity and its requests queue.
// isDecided is false while that cannot be told yet. t.mu is held.
func (t *traffic) findOverload(podCount int) (isDecided bool, err error) {
	isDecided = true
	for _, capacity := range t.capacities {
		senderCount := float64(len(t.sources))
		if capacity.MaxRate == 0 || capacity.Rate*senderCount <= nearCapacity*capacity.MaxRate {
			continue
		}
		if t.at-capacity.At < overloadWindow {
			isDecided = false
			continue
		}
		var oldest time.Duration
		for _, f := range t.flights {
			if f.Class == capacity.Class && f.Conn != timeline.Probe {
				oldest = max(oldest, t.at-f.Sent)
			}
		}
		if maxRate := capacity.MaxRate * float64(podCount); oldest > overloadFactor*capacity.Latency+overloadMargin {
			return true, unhealthy(fmt.Sprintf(
				"it is overloaded at baseline. Its pods serve about %.3g %s requests a second and the load sends %.3g, so requests wait %.1f s or more. "+
					"Lower the rate, as with --rate %g, or leave it to lastcall",
				maxRate, t.classes[capacity.Class].Name, capacity.Rate*senderCount*float64(podCount), oldest.Seconds(), math.Ceil(loadgen.MaxUtilization*maxRate)))
		}
	}
	return isDecided, nil
}

// logReducedRates prints the default rates that the first sender lowered to fit the service's capacity.
func (d *Drill) logReducedRates() {
	d.traffic.mu.Lock()
	capacities := d.traffic.capacities
	d.traffic.mu.Unlock()
	for _, capacity := range capacities {
		if class := d.plan.Classes[capacity.Class]; class.Rate == 0 && capacity.Rate < loadgen.DefaultRate(class) {
			d.say("Each pod serves about %.3g %s requests a second, so the load sends it %.2g (--rate sets the total)", capacity.MaxRate, class.Name, capacity.Rate)
		}
	}
}
