package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lastcall/cluster"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/timeline"
)

const (
	tick = 25 * time.Millisecond
	// windUpLimit bounds the wait for the last records after an interrupt. Reports are due within 5 s.
	windUpLimit = 3 * time.Second
)

// Progress is told what a drill is doing.
type Progress interface {
	// Say is for something that has happened, and Status for how things stand.
	Say(text string)
	Status(text string)
}

// Options is what a drill needs besides its Plan.
type Options struct {
	// Cluster finds or makes the cluster. The caller closes it.
	Cluster func(context.Context) (*cluster.Cluster, error)
	// AgentImage is empty unless the agent is to be pulled and not side-loaded.
	AgentImage string
	// Dir is where the recording goes.
	Dir      string
	Version  string
	Command  []string
	Progress Progress
	// NoLogs omits log lines from the recording.
	NoLogs bool
}

// Drill is one run of a Plan.
type Drill struct {
	plan    *Plan
	options Options
	started time.Time

	recorder   *recorder
	setup      timeline.Setup
	end        timeline.End
	namespace  *cluster.Namespace
	observer   *observe.Observer
	stage      *rollout.Stage
	agents     *agents
	traffic    *traffic
	drainCheck drainCheck
	// dependencyDelayer is set once its control has passed.
	dependencyDelayer atomic.Pointer[dependencyDelayer]
	// dismiss ends the agents.
	dismiss context.CancelFunc
	// release lets later runs clear what is left of this one.
	release    func(removed bool)
	saidOutage time.Duration
	// working ends with the drill's work, which may outlast Run after an interrupt.
	working sync.WaitGroup
}

// unhealthy is an error that is the service's doing, from before any disruption.
type unhealthy string

func (u unhealthy) Error() string {
	return string(u)
}

// New prepares a drill. CleanUp must follow its Run.
func New(plan *Plan, options Options) *Drill {
	d := &Drill{plan: plan, options: options}
	d.drainCheck = drainCheck{drill: d, identified: map[string]bool{}}
	return d
}

// Run carries out the drill. Whatever goes wrong is in the recording, unless that cannot be written.
func (d *Drill) Run(ctx context.Context) (*timeline.Recording, error) {
	var err error
	if d.recorder, err = newRecorder(d.options.Dir, d.plan.Secrets); err != nil {
		return nil, fmt.Errorf("starting the recording: %w", err)
	}
	d.recorder.noLogs = d.options.NoLogs
	d.started = time.Now()
	d.recorder.add(timeline.Record{Header: &timeline.Header{
		Format: timeline.Format, Version: d.options.Version, Scenario: d.plan.Name, Started: d.started.UTC().Round(0),
		Command: slices.Clone(d.options.Command),
	}})
	d.describe()

	ended := make(chan timeline.End, 1)
	d.working.Go(func() { ended <- d.work(ctx) })
	end := timeline.End{Interrupted: true}
	select {
	case end = <-ended:
	case <-ctx.Done():
		select {
		case end = <-ended:
		case <-time.After(windUpLimit):
		}
	}
	end.At = d.now()
	recording, err := d.recorder.close(end)
	if err != nil {
		return nil, fmt.Errorf("writing the recording: %w", err)
	}
	return recording, nil
}

// work runs the drill, winds it up, and says how it ended.
func (d *Drill) work(ctx context.Context) timeline.End {
	err := d.excuseOutage(d.run(ctx))
	if err = cmp.Or(err, d.stopLoad()); err == nil {
		err = d.checkWork(ctx)
	}
	if d.observer != nil {
		d.observer.Close()
	}
	if why, ok := errors.AsType[unhealthy](err); ok {
		d.end.Unhealthy = string(why)
	} else if err != nil && ctx.Err() != nil {
		d.end.Interrupted = true
	} else if err != nil {
		d.end.Error = err.Error()
	}
	return d.end
}

func (d *Drill) run(ctx context.Context) error {
	if err := d.findChecks(); err != nil {
		return err
	}
	c, err := d.options.Cluster(ctx)
	if err == nil {
		err = d.awaitCluster(ctx, c)
	}
	if err != nil {
		return err
	}
	d.end.Cluster, d.setup.Kubernetes = d.now(), c.Version
	if d.namespace, err = d.enter(ctx, c); err != nil {
		return err
	}
	if d.release, err = d.namespace.Hold(); err != nil {
		return err
	}
	d.sayTargets()
	if err := d.deploy(ctx); err != nil {
		return err
	}
	if err := d.awaitFirstWork(ctx); err != nil {
		return err
	}
	if err := d.withTool(ctx, d.disrupt); err != nil {
		return err
	}
	return d.settleWork(ctx)
}

// CleanUp removes what the drill put in the cluster.
func (d *Drill) CleanUp(ctx context.Context) error {
	if d.working.Wait(); d.dismiss != nil {
		d.dismiss()
	}
	if d.namespace == nil {
		return nil
	}
	err := d.namespace.Remove(ctx)
	if d.release != nil {
		d.release(err == nil)
	}
	if err != nil {
		return fmt.Errorf("cleaning up in the namespace %s: %w", d.namespace.Name, err)
	}
	return nil
}

func (d *Drill) describe() {
	plan := d.plan
	d.setup = timeline.Setup{
		Workload: "pods " + plan.Selector, Service: plan.target.Service.GetName(), Port: int(plan.target.Port.Port),
		URL: plan.URL, MinMargin: plan.MinMargin, Recovery: plan.Recovery,
		DrainCheck: &timeline.DrainCheck{Skip: plan.SkipDrainCheck, LongDuration: plan.LongDuration},
	}
	if plan.target.Workload != nil {
		d.setup.Workload = plan.target.Workload.Ref()
	}
	d.describeWork()
	d.recordSetup()
}

func (d *Drill) recordSetup() {
	setup := d.setup
	setup.Changes = slices.Clone(setup.Changes)
	for _, class := range d.plan.Classes {
		setup.Classes = append(setup.Classes, class.Describe())
	}
	if d.plan.Tool != nil {
		setup.Classes = append(setup.Classes, d.plan.Tool.Describe())
	}
	d.recorder.add(timeline.Record{Setup: &setup})
}

func (d *Drill) now() time.Duration {
	return time.Since(d.started)
}

func (d *Drill) say(format string, args ...any) {
	d.options.Progress.Say(d.plan.Secrets.Scrub(fmt.Sprintf(format, args...)))
}

// until calls done at each tick, until it holds or anything fails.
func (d *Drill) until(ctx context.Context, done func() (bool, error)) error {
	for ; ; time.Sleep(tick) {
		steady, err := d.clusterSteady()
		if err = cmp.Or(err, errors.Join(context.Cause(ctx), d.recorder.failure(), d.traffic.failure())); err != nil {
			return err
		}
		if !steady {
			continue
		}
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
}
