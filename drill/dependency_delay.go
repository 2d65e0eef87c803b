package drill

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/cluster"
	"lastcall/observe"
	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// Packets are dropped from delayLead before the expected stop signal, for delayDuration. With TCP's
	// backoff a request then ends 0.5 to 1.1 s after the signal.
	delayLead, delayDuration = 350 * time.Millisecond, 750 * time.Millisecond
	// minDelayedSleep is the shortest preStop sleep after which no new connection queues behind the delayed requests.
	minDelayedSleep = 2 * time.Second
	// minDelayEffect is how much slower a request must become to show that it needs a dependency.
	minDelayEffect = 300 * time.Millisecond
)

// dependencyDelayer makes ordinary requests slow ones at each pod's stop signal, by delaying the pod's dependencies.
type dependencyDelayer struct {
	cluster *cluster.Cluster
	now     func() time.Duration
	emit    func(timeline.Record)
	tasks   *sync.WaitGroup
	// startLatency is how long a command on a node took to start the delay in the control.
	startLatency time.Duration
	// scheduled has the names of the deleted pods that it has seen.
	scheduled map[string]bool
}

// explainNoDependencyDelay says why the plan rules the method out for a pod, or returns "".
func (p *Plan) explainNoDependencyDelay(pod observe.Pod, hasNodeAccess bool) string {
	switch {
	case p.Attach != "":
		return "it would delay real users' requests"
	case !hasNodeAccess:
		return "it needs a kind cluster"
	case !p.needsDNS():
		return "the manifests have no dependency"
	case slices.ContainsFunc(p.Classes, func(c scenarios.Class) bool { return c.Long }):
		return "the scenario has a long request"
	case p.URL != "" || p.Registry != nil || p.Tool != nil || len(p.Work) > 0:
		return "it would disturb the scenario's proxy, registry, load tool or background work"
	case slices.ContainsFunc(p.Classes, func(c scenarios.Class) bool { return c.Budget.P99+c.Budget.Max > 0 }):
		return "it would exceed a latency budget"
	case slices.ContainsFunc(pod.Object.Spec.Containers, func(c corev1.Container) bool {
		return c.LivenessProbe != nil && c.LivenessProbe.FailureThreshold == 1
	}):
		return "one slow liveness probe would restart the container"
	case !canTimeDelay(pod):
		return "it needs a preStop hook that only sleeps, for " + minDelayedSleep.String() + " or more"
	}
	return ""
}

func canTimeDelay(pod observe.Pod) bool {
	timing := computeStopTiming(pod)
	return timing.IsExact && timing.Notice >= minDelayedSleep
}

// apply delays a pod's dependencies, and returns when the delay started and ended.
func (d *dependencyDelayer) apply(ctx context.Context, pod observe.Pod) (start, end time.Duration, err error) {
	ip, err := netip.ParseAddr(pod.IP)
	if err != nil {
		return 0, 0, err
	}
	delay := cluster.DependencyDelay{
		Node: pod.Node, Server: netip.AddrPortFrom(ip, uint16(pod.Port)), Duration: delayDuration,
		OnStart: func() { start = d.now() },
	}
	if ids := pod.RunningIDs(); len(ids) > 0 {
		delay.ContainerID = ids[0]
	}
	err = delay.Apply(ctx, d.cluster)
	if end = d.now(); start > 0 {
		d.emit(timeline.Record{Event: &timeline.Event{
			At: end, Within: end - start, Kind: timeline.DependenciesDelayed, Source: timeline.FromDrainCheck, Pod: pod.Name,
		}})
	}
	return start, end, err
}

// scheduleDeleted times the delay to the stop signal of each pod that has been deleted since the last call.
func (d *dependencyDelayer) scheduleDeleted(ctx context.Context, pods []observe.Pod) {
	for _, pod := range pods {
		if !pod.Tested || !pod.Deleted() || d.scheduled[pod.Name] || !canTimeDelay(pod) {
			continue
		}
		d.scheduled[pod.Name] = true
		d.tasks.Go(func() {
			select {
			case <-time.After(computeStopTiming(pod).Notice - delayLead - d.startLatency):
				_, _, _ = d.apply(ctx, pod) // if it fails, the verdict names the evidence that is missing
			case <-ctx.Done():
			}
		})
	}
}

// delayObservation is how the requests to one pod fared during the control. traffic.mu guards it.
type delayObservation struct {
	backend string
	slowest time.Duration
	failure string
}

func (o *delayObservation) add(r *timeline.Request) {
	switch {
	case o == nil || r.Backend != o.backend:
	case r.Outcome == timeline.OK:
		o.slowest = max(o.slowest, r.End-r.Sent)
	default:
		o.failure = r.Detail
	}
}
