package drill

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"lastcall/cluster"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/scenarios"
)

// deploy brings the service and the agents up side by side, and waits until it is healthy under load.
func (d *Drill) deploy(ctx context.Context) error {
	applier, err := d.newApplier(ctx)
	if err != nil {
		return err
	}
	if err := d.namespace.Prepare(ctx); err != nil {
		return err
	}
	agents := d.startAgents(ctx)
	if err := applier.prepare(ctx); err != nil {
		return err
	}
	live := &liveFilter{next: d.recorder.add}
	if err := d.observe(ctx, live); err != nil {
		return err
	}
	d.stage = &rollout.Stage{
		Namespace: d.namespace, Observer: d.observer, Manifests: d.plan.manifests, Local: applier.adaptation.Local,
		Dir: d.plan.Dir, Timeout: d.plan.StepTimeout, Release: applier.release, Tested: d.plan.target.Workload, Say: d.say,
		MayGrow: !d.namespace.HasNodeAccess(),
		Upgrade: func(ctx context.Context, step scenarios.Step) error {
			return applier.apply(ctx, d.plan.upgrades[upgradeKey(step)])
		},
	}
	if workload := d.plan.target.Workload; workload != nil {
		d.stage.Workload = rollout.NewWorkload(d.namespace, workload)
	}

	began, progress := d.now(), d.stage.Follow()
	if err := applier.install(ctx); err != nil {
		return err
	}
	if err := d.awaitPods(ctx, progress, agents); err != nil {
		return err
	}
	if err := d.namespace.AwaitRouting(ctx); err != nil {
		return err
	}
	if err := d.startLoad(ctx, agents); err != nil {
		return err
	}
	live.caughtUp.Store(true)
	d.noteLacking(agents.watcherErr)
	if err := d.awaitHealth(ctx); err != nil {
		return err
	}
	d.end.Deploy = d.now() - began
	return nil
}

func (d *Drill) observe(ctx context.Context, live *liveFilter) (err error) {
	target := d.plan.target
	config := observe.Config{
		Client: d.namespace.Client, Namespace: d.namespace.Name, Ignore: cluster.AgentLabel,
		Workload: target.Selector, Service: &corev1.Service{}, Port: target.Port.TargetPort,
		Registry: d.plan.Registry != nil, OnNode: d.namespace.OnNode, Now: d.now, Emit: d.recorder.add,
	}
	if d.namespace.Attached {
		config.Emit = live.add
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(target.Service.Object, config.Service); err != nil {
		return err
	}
	if d.namespace.HasNodeAccess() {
		for _, node := range d.namespace.Nodes {
			config.Nodes = append(config.Nodes, node.Name)
		}
	}
	d.observer, err = observe.Start(ctx, config)
	return err
}

func (d *Drill) awaitPods(ctx context.Context, progress *rollout.Progress, agents *agents) error {
	err := d.until(ctx, func() (bool, error) {
		d.options.Progress.Status("deploying: " + progress.Describe())
		settled, err := progress.Settled(ctx)
		if settled && !slices.ContainsFunc(d.stage.AllPods(), func(p observe.Pod) bool { return !p.Ready && p.Object.Spec.RestartPolicy == corev1.RestartPolicyAlways }) {
			return true, nil
		}
		if why := progress.FindDeployStallReason(d.plan.DeployTimeout); err == nil && why != "" {
			return false, unhealthy(why)
		}
		if err == nil {
			err = agents.failure()
		}
		return false, err
	})
	if err != nil {
		return err
	}
	d.setup.Replicas = len(d.stage.Pods())
	if d.stage.Workload != nil {
		status, err := d.stage.Workload.Status(ctx)
		d.setup.Strategy, d.setup.MaxUnavailable = status.Strategy, status.MaxUnavailable
		return err
	}
	return nil
}
