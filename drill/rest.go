package drill

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/agent"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// cleanTime is how long the service must lose nothing before the first disruption. One that has
	// worked and then failed must do so for longer.
	cleanTime        = 300 * time.Millisecond
	cleanTimeRelapse = 3 * time.Second

	// These are shares of the deploy timeout, and at its default 5, 15, 20 and 60 s.
	waitForWrongAnswer = 60
	waitForWrongPort   = 20
	waitForErrors      = 15
	waitForListener    = 5
)

// awaitHealth waits until every pod serves every kind of traffic, with nothing failing, and the drain check has had its controls.
func (d *Drill) awaitHealth(ctx context.Context) error {
	progress := d.stage.Follow()
	if err := d.waitForBaseline(ctx, progress, 0); err != nil {
		return err
	}
	d.logReducedRates()
	hasDelayedLoad, err := d.drainCheck.runControls(ctx)
	if err != nil {
		return err
	}
	notBefore := d.setup.Healthy
	if hasDelayedLoad {
		notBefore = d.now()
	}
	if err := d.waitForBaseline(ctx, progress, notBefore); err != nil {
		return err
	}
	d.recordSetup()
	d.traffic.restart()
	tell(d.agents.senders, agent.Command{Arm: true})
	return nil
}

// waitForBaseline sets Setup.Healthy, to notBefore or later.
func (d *Drill) waitForBaseline(ctx context.Context, progress *rollout.Progress, notBefore time.Duration) error {
	return d.until(ctx, func() (bool, error) {
		d.options.Progress.Status("checking the service at rest: " + d.traffic.describe())
		settled, err := progress.Settled(ctx)
		if why := progress.FindDeployStallReason(d.plan.DeployTimeout); !settled && why != "" {
			return false, unhealthy(why)
		}
		if err != nil {
			return false, err
		}
		healthy, err := d.checkHealth(d.stage.Pods(), notBefore)
		return healthy && settled, err
	})
}

// checkHealth sets Setup.Healthy if it holds, and gives an error once it is no use waiting.
func (d *Drill) checkHealth(pods []observe.Pod, notBefore time.Duration) (bool, error) {
	t, began := d.traffic, d.traffic.startedAt
	t.mu.Lock()
	defer t.mu.Unlock()
	steady, err := d.checkStrain(began)
	if err != nil {
		return false, err
	}
	isOverloadDecided, err := t.findOverload(len(pods))
	if err != nil {
		return false, err
	}
	warmUpEnd, isStatusSettled := t.baselineStatus.findSteadyState(t.at)
	steady = steady && isOverloadDecided && isStatusSettled
	// Time counts by the senders' reports, as nothing is learnt of the service while a link is down.
	waited, current := t.at-began, d.now()-t.at < cutOffFor
	since, lacks, reached := max(t.failedAt+1, t.reachedByAll(), warmUpEnd, notBefore), cmp.Or(t.unserved(t.failedAt), t.unopened()), len(pods) == 0
	for _, p := range pods {
		if seen := t.backends[p.IP]; seen != nil {
			since, reached = max(since, seen.first), true
		}
		if kind := t.lacking(p.IP, t.failedAt, true); kind != "" {
			lacks = fmt.Sprintf("pod %s has served no %s", p.Name, kind)
		}
	}
	for _, capacity := range t.capacities { // measuring it makes requests queue
		since = max(since, capacity.At)
	}
	clean := cleanTime
	if t.relapsedAt > 0 {
		clean = max(cleanTimeRelapse, 3*t.relapseGap)
	}
	tried := t.triedAll() || waited > d.plan.DeployTimeout/waitForErrors
	if lacks == "" && len(pods) > 0 && t.at-since >= clean && steady && current && tried {
		d.setup.Healthy = since
		return true, nil
	}
	if t.failed > 0 && len(pods) > 0 {
		if share, why := d.explainFailure(&t.lastFailure, pods[0]); t.failedAt-t.firstFailure > d.plan.DeployTimeout/share {
			return false, unhealthy(why)
		}
	}
	switch {
	case t.problem != "" && t.sent == 0 && waited > d.plan.DeployTimeout/waitForListener:
		return false, unhealthy(t.problem)
	case (t.proxied && !reached || !t.proxied && !t.hasNamedProbe && t.reachedByAll() > 0) && t.sent > t.failed && waited > d.plan.DeployTimeout/waitForWrongPort:
		if t.proxied {
			return false, fmt.Errorf("%s answers, but has made no connection to a pod of %s: check the proxy's upstream, and the requests' paths and Host",
				d.plan.URL, d.setup.Workload)
		}
		return false, fmt.Errorf("the node's connection tracking does not show where the Service's connections go: "+
			"pass --routing-lag %s to dial the pods instead", assumedLag)
	case waited > d.plan.DeployTimeout && !current:
		return false, fmt.Errorf("the senders' reports come %s late: the link to the cluster is too slow for this load", (d.now() - t.at).Round(time.Second))
	case waited > d.plan.DeployTimeout:
		return false, unhealthy(fmt.Sprintf("after %s under load, %s", d.plan.DeployTimeout, lacks))
	}
	return false, nil
}

// explainFailure gives the share of the deploy timeout for which such failures are worth waiting out, and what they mean.
func (d *Drill) explainFailure(r *timeline.Request, pod observe.Pod) (share time.Duration, why string) {
	if !r.Connected {
		if d.plan.URL != "" {
			return waitForErrors, fmt.Sprintf("the proxy at %s takes no connections (%s)", d.plan.URL, r.Detail)
		}
		if r.Backend == "" {
			return waitForErrors, fmt.Sprintf("the Service %s leads to no pod (%s)", d.setup.Service, r.Detail)
		}
		why = fmt.Sprintf("the pods are ready but take no connections on port %d (%s)", pod.Port, r.Detail)
		if declared := declaredPorts(pod.Object); len(declared) > 0 && !slices.Contains(declared, pod.Port) {
			return waitForWrongAnswer, fmt.Sprintf("%s; their containers declare %v: check the Service's targetPort", why, declared)
		}
		share = waitForListener
		if slices.ContainsFunc(pod.Containers, func(c timeline.Container) bool { return c.Serves && c.Readiness != "" }) {
			share = waitForWrongPort
		}
		return share, why + ": check the Service's targetPort, and that the app listens on 0.0.0.0"
	}
	class := d.plan.Classes[r.Class]
	label := fmt.Sprintf("the %s request, %s,", class.Name, class.Describe().Links[r.Link].Label)
	switch {
	case r.Outcome == timeline.BadStatus && class.Chain[r.Link].Expect.AsAtRest: // some pods may still be warming up
	case r.Outcome == timeline.BadStatus && class.Protocol != scenarios.GRPC && r.Status < http.StatusInternalServerError:
		return waitForWrongAnswer, fmt.Sprintf("%s answers %d %s: check the request, or list that status under expect",
			label, r.Status, http.StatusText(r.Status))
	case r.Outcome == timeline.Garbled:
		return waitForWrongAnswer, fmt.Sprintf("%s fails: %s", label, r.Detail)
	}
	return waitForErrors, fmt.Sprintf("%s keeps failing (%s: %s)", label, r.Outcome, r.Detail)
}

func declaredPorts(pod *corev1.Pod) (ports []int) {
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, port := range c.Ports {
			ports = append(ports, int(port.ContainerPort))
		}
	}
	return ports
}
