package drill

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// toolWarmUp is how long a load tool must have had good answers before the first step.
	toolWarmUp = time.Second
	// toolOverrun bounds the wait for a request that it sent after the last step.
	toolOverrun = 10 * time.Second
	// toolStopTime outlasts vegeta's default timeout, for which it awaits its requests.
	toolStopTime = time.Minute
	toolPoll     = 250 * time.Millisecond
)

// orderlyExits are success, k6's for a failed threshold and for a signal, and a shell's for SIGINT.
var orderlyExits = []int32{0, 99, 105, 130}

// tool is the user's load tool, at work.
type tool struct {
	*toolResults
	collector *cluster.Agent
	exit      *corev1.ContainerStateTerminated
	polledAt  time.Duration
}

// withTool runs the steps under the load of the user's own tool as well, if there is one.
func (d *Drill) withTool(ctx context.Context, steps func(context.Context) error) error {
	if d.plan.Tool == nil {
		return steps(ctx)
	}
	t, err := d.startTool(ctx)
	if err == nil {
		err = d.awaitTool(ctx, t)
	}
	if err == nil {
		err = steps(ctx)
	}
	if err != nil {
		return err
	}
	missing, err := d.stopTool(ctx, t)
	if missing != "" {
		d.recorder.add(timeline.Record{Event: &timeline.Event{At: d.now(), Kind: timeline.Blind, Source: "load tool", Text: missing}})
	}
	return err
}

func (d *Drill) startTool(ctx context.Context) (*tool, error) {
	spec, url := d.plan.Tool, d.toolURL()
	d.say("Starting the load tool %s against %s", spec.Image, url)
	// Once it runs, the link outlives an interrupt as the senders' do.
	starting, abort := context.WithCancel(d.agents.lasting)
	defer context.AfterFunc(ctx, abort)()
	collector, err := d.namespace.StartTool(starting, spec, url, d.agents.image, d.agents.senders[0].Node, d.now)
	if err == nil {
		err = collector.Send(agent.Command{Collect: &agent.Collect{
			Path: cluster.ResultsPath, Format: spec.Format, Status: spec.Status, Offset: collector.Clock.Offset,
		}})
	}
	if err != nil {
		return nil, fmt.Errorf("starting the load tool %s: %w", spec.Image, err)
	}
	t := &tool{collector: collector, toolResults: &toolResults{class: len(d.plan.Classes)}}
	go t.follow(collector, d.recorder.add)
	return t, nil
}

func (d *Drill) toolURL() string {
	target, scheme := d.plan.target, "http"
	if d.plan.URL != "" {
		target = d.plan.gateway
	}
	if d.plan.TLS || d.plan.Gateway().TLS {
		scheme = "https"
	}
	address := host(target)
	if port := target.Port.Port; port == 80 && scheme == "https" || port == 443 && scheme == "http" {
		address += fmt.Sprintf(":%d", port)
	}
	return scheme + "://" + address
}

// watchTool calls done with the tool's state locked, until it holds or the time is up.
func (d *Drill) watchTool(ctx context.Context, t *tool, limit time.Duration, done func() bool) error {
	began := d.now()
	return d.until(ctx, func() (bool, error) {
		if t.exit == nil && d.now()-t.polledAt > toolPoll {
			t.exit, t.polledAt = d.namespace.ToolExit(ctx, t.collector), d.now()
			if t.exit != nil && d.options.NoLogs {
				t.exit.Message = "" // it is the end of the log
			}
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		return done() || d.now()-began > limit, nil
	})
}

// awaitTool gives an error unless the tool runs, and the service answers it well.
func (d *Drill) awaitTool(ctx context.Context, t *tool) error {
	d.options.Progress.Status("waiting for the load tool's first results")
	began, limit := d.now(), d.plan.DeployTimeout/waitForListener
	warm := func() bool { return t.servedUntil-t.servedFrom >= toolWarmUp }
	err := d.watchTool(ctx, t, limit, func() bool {
		return warm() || t.exit != nil || t.ended || t.failure != nil ||
			t.servedFrom == 0 && t.early != nil && d.now()-began > d.plan.DeployTimeout/waitForErrors
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err != nil:
		return err
	case t.ended:
		return fmt.Errorf("the load tool's results cannot be followed: %s", t.problem)
	case t.exit != nil:
		return fmt.Errorf("the load tool must run until it is stopped, but before the first step it %s", exitWords(t.exit))
	case t.failure != nil:
		return unhealthy(fmt.Sprintf("a request of the load tool fails (%s): check the request, or list its status under tool.expect", t.failure.Detail))
	case t.servedFrom == 0 && t.early != nil:
		return fmt.Errorf("the load tool reaches nothing (%s): it must send to %s, which is in $(%s)", t.early.Detail, d.toolURL(), scenarios.URLVariable)
	case !warm():
		return fmt.Errorf("in %s, the load tool gave no steady results: it must write them to $(%s) as it goes", limit, scenarios.ResultsVariable)
	}
	return nil
}

// stopTool returns when the tool's last result is recorded. It says why, if some may be missing.
func (d *Drill) stopTool(ctx context.Context, t *tool) (missing string, err error) {
	d.options.Progress.Status("stopping the load tool")
	over := d.now()
	if err := d.watchTool(ctx, t, toolOverrun, func() bool { return t.lastSent > over || t.exit != nil || t.ended }); err != nil {
		return "", err
	}
	t.mu.Lock()
	t.over, t.interrupted = over, d.now()
	t.mu.Unlock()
	early := t.exit != nil
	// A broken link shows as the end of the results.
	_ = t.collector.Send(agent.Command{Stop: true})
	if err := d.watchTool(ctx, t, toolStopTime, func() bool { return t.exit != nil || t.ended }); err != nil {
		return "", err
	}
	_ = t.collector.Send(agent.Command{Drain: true})
	if err := d.watchTool(ctx, t, toolStopTime, func() bool { return t.ended }); err != nil {
		return "", err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.exit != nil && !slices.Contains(orderlyExits, t.exit.ExitCode):
		return "it " + exitWords(t.exit), nil
	case t.exit == nil && t.problem == "":
		return fmt.Sprintf("it had not exited %s after SIGINT", toolStopTime), nil
	case !t.ended:
		return "its last results did not arrive", nil
	case early && t.lastSent <= over && t.problem == "":
		return "it finished before the run did, and needs a longer duration", nil
	}
	return t.problem, nil
}

// exitWords has the end of the log, which Kubernetes keeps for a container that failed.
func exitWords(exit *corev1.ContainerStateTerminated) string {
	const shownLines = 8
	words := fmt.Sprintf("exited with code %d (%s)", exit.ExitCode, exit.Reason)
	if log := strings.TrimSpace(exit.Message); log != "" {
		lines := strings.Split(log, "\n")
		words += ": " + strings.Join(lines[max(0, len(lines)-shownLines):], "\n")
	}
	return words
}
