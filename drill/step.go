package drill

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lastcall/criteria"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/scenarios"
	"lastcall/timeline"
)

func (d *Drill) disrupt(ctx context.Context) error {
	var history criteria.PodHistory
	steps := slices.Repeat(d.plan.Steps, d.plan.Repeat)
	lastPlannedIndex := len(steps) - 1
	for i := 0; i < len(steps); i++ {
		if i > 0 {
			d.drainCheck.identifyServers()
			if err := d.awaitTraffic(ctx); err != nil {
				return err
			}
		}
		step, before := steps[i], d.stage.Pods()
		stalled, err := d.step(ctx, i, len(steps), step)
		if err != nil {
			return fmt.Errorf("step %d (%s): %w", i+1, step.Kind, err)
		}
		if stalled && i+1 < len(steps) && steps[i+1].Kind != scenarios.Rollback {
			d.say("Leaving out the remaining steps, as this one did not finish")
			return nil
		}
		after := d.stage.Pods()
		addToHistory(&history, step, before, after)
		if _, isUntested := history.FindUntestedRevision(); isUntested && i == lastPlannedIndex && !stalled && !d.traffic.isFailing() {
			if termination, ok := d.plan.planTermination(len(after)); ok {
				d.say("Adding a step, as no pod of the new revision has terminated yet")
				steps = append(steps, termination)
			}
		}
	}
	return nil
}

// step carries out one disruption, and returns when all that follows from it has been recorded.
func (d *Drill) step(ctx context.Context, index, total int, step scenarios.Step) (stalled bool, err error) {
	disruption, err := d.stage.Plan(step)
	if err != nil {
		return false, err
	}
	d.say("Step %d of %d: %s", index+1, total, disruption.Label)
	progress, before := d.stage.Follow(), d.stage.Pods()
	record := timeline.Step{Index: index, Kind: string(step.Kind), Label: disruption.Label, Hurts: disruption.Hurts, Start: d.now()}
	d.recorder.add(timeline.Record{Step: new(record)})
	defer func() { d.recorder.add(timeline.Record{Step: &record}) }()

	if err := d.act(ctx, disruption, progress); errors.Is(err, rollout.ErrBlocked) {
		record.Stalled = err.Error()
	} else if err != nil {
		return false, err
	}
	record.Acted = d.now()
	if record.Stalled == "" {
		if err := d.awaitSettling(ctx, step, progress, &record); err != nil {
			return false, err
		}
	}
	if err := d.awaitAftermath(ctx, before, progress, record); err != nil {
		return false, err
	}
	record.End = d.now()
	if disruption.Finish != nil {
		err = disruption.Finish(ctx)
	}
	return record.Stalled != "", err
}

// act shows progress while the disruption does its work, and ends that if the load is lost.
func (d *Drill) act(ctx context.Context, disruption rollout.Disruption, progress *rollout.Progress) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	acted := make(chan error, 1)
	go func() { acted <- disruption.Act(ctx) }()
	err := d.until(ctx, func() (bool, error) {
		d.showProgress(progress)
		return len(acted) > 0, nil
	})
	cancel()
	if actErr := <-acted; err == nil {
		return actErr
	}
	return err
}

func (d *Drill) showProgress(progress *rollout.Progress) {
	d.options.Progress.Status(progress.Describe() + "; " + d.traffic.describe())
}

func (d *Drill) awaitSettling(ctx context.Context, step scenarios.Step, progress *rollout.Progress, record *timeline.Step) error {
	// After these, the pods look settled until the change is seen. A command's may come much later, or never.
	mustChange := slices.Contains([]scenarios.StepKind{scenarios.Delete, scenarios.Kill, scenarios.Evict, scenarios.Drain, scenarios.Command}, step.Kind)
	return d.until(ctx, func() (bool, error) {
		d.showProgress(progress)
		if mustChange && !progress.Changed() && d.now()-record.Acted < d.plan.StepTimeout {
			return false, nil
		}
		settled, err := progress.Settled(ctx)
		if settled {
			record.Settled = d.now()
			if d.stage.Workload == nil {
				record.Settled -= progress.Still()
			}
		} else {
			record.Stalled = progress.Stalled(rollout.Patience(d.plan.target.Workload, d.plan.StepTimeout))
		}
		return settled || record.Stalled != "", err
	})
}

// awaitTraffic waits until each pod that takes traffic has every kind of it. If one never does, the verdict says so.
func (d *Drill) awaitTraffic(ctx context.Context) error {
	began := d.now()
	return d.until(ctx, func() (bool, error) {
		pods := d.stage.Pods()
		d.traffic.mu.Lock()
		defer d.traffic.mu.Unlock()
		return d.now()-began > d.plan.StepTimeout || !slices.ContainsFunc(pods, func(p observe.Pod) bool {
			return p.Listed && d.traffic.lacking(p.IP, began-time.Second, false) != ""
		}), nil
	})
}
