package drill

import (
	"context"
	"slices"
	"time"

	"lastcall/loadgen"
	"lastcall/observe"
	"lastcall/timeline"
)

// drainCheck is the runner's part of the check that old pods finish their in-flight requests. The sender has the rest.
type drainCheck struct {
	drill *Drill
	// identified has the revisions whose server process has been looked up.
	identified map[string]bool
}

// computeStopTiming derives from a pod's spec when its server will get the stop signal.
func computeStopTiming(pod observe.Pod) (timing loadgen.StopTiming) {
	timing.Grace = pod.Grace
	for _, c := range pod.Containers {
		if c.Serves {
			// A native sidecar's signal waits for the other containers to exit.
			timing.Notice, timing.IsExact = min(c.Sleep, pod.Grace), !c.Native && (c.Hook == "" || c.OnlySleeps)
		}
	}
	return timing
}

// identifyServers looks up, in the background, the server process of each revision that has a ready pod.
func (c *drainCheck) identifyServers() {
	d := c.drill
	if d.plan.SkipDrainCheck || !d.namespace.HasNodeAccess() {
		return
	}
	for _, pod := range d.stage.Pods() {
		if pod.Ready && !pod.Deleted() && !c.identified[pod.Revision] {
			c.identified[pod.Revision] = true
			d.working.Go(func() { d.observer.RecordServerProcess(pod) })
		}
	}
}

// runControls returns when each method has had its control on a healthy service. It reports whether that delayed
// the ordinary load, so that the baseline must start again.
func (c *drainCheck) runControls(ctx context.Context) (hasDelayedLoad bool, err error) {
	d, t := c.drill, c.drill.traffic
	pods := d.stage.Pods()
	if d.plan.SkipDrainCheck || len(pods) == 0 {
		return false, nil
	}
	d.options.Progress.Status("checking which methods can keep a request in flight")
	c.identifyServers()
	pod := pods[len(pods)-1]
	delayer := &dependencyDelayer{cluster: d.namespace.Cluster, now: d.now, emit: d.recorder.add, tasks: &d.working, scheduled: map[string]bool{}}
	control := timeline.DrainControl{Method: timeline.DependencyDelay, Backend: pod.IP}
	if control.Failure = d.plan.explainNoDependencyDelay(pod, d.namespace.HasNodeAccess()); control.Failure == "" {
		if control.Failure, hasDelayedLoad, err = c.runDelayControl(ctx, delayer, pod); err != nil {
			return false, err
		}
	}
	var controls []timeline.DrainControl
	if err := d.until(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		controls = t.drainControls
		return len(controls) == len(loadgen.DrainMethods), nil
	}); err != nil {
		return false, err
	}
	if control.At = d.now(); control.Failure == "" {
		d.dependencyDelayer.Store(delayer)
	}
	d.recorder.add(timeline.Record{DrainControl: &control})
	return hasDelayedLoad || controls[0].HasFewWorkers, nil
}

// runDelayControl delays the dependencies of a pod that is not terminating. failure is empty if its requests became slow and succeeded.
func (c *drainCheck) runDelayControl(ctx context.Context, delayer *dependencyDelayer, pod observe.Pod) (failure string, hasDelayedLoad bool, _ error) {
	d, t := c.drill, c.drill.traffic
	observation := &delayObservation{backend: pod.IP}
	t.mu.Lock()
	t.delayObservation = observation
	var usual time.Duration
	for _, longest := range t.longest {
		usual = max(usual, longest)
	}
	t.mu.Unlock()
	called := d.now()
	start, end, err := delayer.apply(ctx, pod)
	if err != nil {
		return "the node could not apply it (" + d.plan.Secrets.Scrub(err.Error()) + ")", false, ctx.Err()
	}
	delayer.startLatency = start - called
	err = d.until(ctx, func() (bool, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.at < end || slices.ContainsFunc(t.flights, func(f loadgen.Flight) bool {
			return f.Backend == pod.IP && f.Sent < end && f.Conn != timeline.Probe && !t.classes[f.Class].Stream
		}) {
			return false, nil
		}
		t.delayObservation = nil
		return true, nil
	})
	switch {
	case err != nil:
		return "", false, err
	case observation.failure != "":
		return "it makes requests fail on a pod that is not terminating (" + observation.failure + ")", true, nil
	case observation.slowest < max(minDelayEffect, usual):
		return "the short request does not wait for a dependency", false, nil
	}
	return "", true, nil
}
