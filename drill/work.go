package drill

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync"
	"time"

	"lastcall/diagnose"
	"lastcall/observe"
	"lastcall/rollout"
	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// maxMarks bounds memory when a log floods with lines that match.
	maxMarks = 500_000
	// logEndLimit bounds the wait for the last lines of pods that are gone.
	logEndLimit = 15 * time.Second
	// A command that finds work unfinished exits with unfinishedStatus, and is run again after checkPause.
	unfinishedStatus, checkPause = 1, time.Second
)

// workTally follows background work as it is recorded, to tell when a drill may move on.
type workTally struct {
	mu     sync.Mutex
	ledger *diagnose.Ledger
	marks  int
}

// admit reports whether there is room for a mark. It turns the first that has none into word of that.
func (t *workTally) admit(mark *timeline.Mark) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if mark.Key != 0 || mark.Kind == timeline.WorkBegun || mark.Kind == timeline.WorkFinished && mark.Log != 0 {
		if t.marks++; t.marks > maxMarks+1 {
			return false
		} else if t.marks > maxMarks {
			*mark = timeline.Mark{At: mark.At, Kind: timeline.WorkUnseen,
				Text: fmt.Sprintf("it began or finished more than %s times: narrow the patterns, or lower the rate", diagnose.Number(maxMarks))}
		}
	}
	t.ledger.Add(*mark)
	return true
}

func (d *Drill) describeWork() {
	for _, w := range d.plan.Work {
		d.setup.Work = append(d.setup.Work, w.Work)
	}
	d.recorder.work.ledger = diagnose.NewLedger(d.setup.Work)
}

// awaitLedger waits until done holds, for a limited time from began.
func (d *Drill) awaitLedger(ctx context.Context, began, limit time.Duration, done func(*diagnose.Ledger) bool) error {
	return d.until(ctx, func() (bool, error) {
		t := &d.recorder.work
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.ledger.Broken() || done(t.ledger) || d.now()-began > limit, nil
	})
}

// awaitFirstWork lets each sort of work finish once at rest, which shows that its end can be seen.
// If it does not, the verdict says so.
func (d *Drill) awaitFirstWork(ctx context.Context) error {
	began := d.now()
	for i, w := range d.plan.Work {
		if w.Way == timeline.ByCommand {
			continue
		}
		d.options.Progress.Status(fmt.Sprintf("waiting for %q to finish once", w.Name))
		if err := d.awaitLedger(ctx, began, w.Settle, func(l *diagnose.Ledger) bool { return l.Proven(i) }); err != nil {
			return err
		}
	}
	return nil
}

// settleWork waits for the work that has begun so far. The load goes on, so that the verdict can
// tell work that the steps lost from work that goes missing anyway.
func (d *Drill) settleWork(ctx context.Context) error {
	if len(d.plan.Work) == 0 {
		return nil
	}
	began, pods := d.now(), d.observer.Pods()
	err := d.awaitLedger(ctx, began, logEndLimit, func(l *diagnose.Ledger) bool {
		return !slices.ContainsFunc(l.Reading(), func(name string) bool {
			return !slices.ContainsFunc(pods, func(p observe.Pod) bool { return p.Name == name })
		})
	})
	for i, w := range d.plan.Work {
		if err != nil || w.Way == timeline.ByCommand {
			continue
		}
		d.options.Progress.Status(fmt.Sprintf("waiting up to %s for %q to finish", w.Settle, w.Name))
		// Work that is finished can still be delivered again.
		finished := func(l *diagnose.Ledger) bool { return !w.ExactlyOnce && l.Awaited(i, began) == 0 }
		if err = d.awaitLedger(ctx, began, w.Settle, finished); err == nil {
			d.recorder.add(timeline.Record{Mark: &timeline.Mark{At: d.now(), Kind: timeline.WorkSettled, Work: i}})
		}
	}
	return err
}

func checkStep(w scenarios.Work) scenarios.Step {
	return scenarios.Step{Kind: scenarios.Command, Command: w.Command}
}

// findChecks looks for the commands' programs before any cluster is made.
func (d *Drill) findChecks() error {
	for _, w := range d.plan.Work {
		if w.Way != timeline.ByCommand {
			continue
		}
		if err := rollout.Check(checkStep(w), nil, nil); err != nil {
			return fmt.Errorf("the command of work %q: %w", w.Name, err)
		}
	}
	return nil
}

// checkWork runs the commands. The load has stopped, so that they can compare totals.
func (d *Drill) checkWork(ctx context.Context) error {
	began := d.now()
	for i, w := range d.plan.Work {
		if w.Way != timeline.ByCommand {
			continue
		}
		d.options.Progress.Status(fmt.Sprintf("checking %q, for up to %s", w.Name, w.Settle))
		var mark timeline.Mark
		for last := false; !last; {
			last = d.now()-began >= w.Settle
			if mark = d.runCheck(ctx, w); ctx.Err() != nil {
				return ctx.Err()
			}
			if last = last || mark.Kind == timeline.WorkFinished; !last {
				time.Sleep(checkPause)
			}
		}
		mark.At, mark.Work = d.now(), i
		d.recorder.add(timeline.Record{Mark: &mark})
	}
	return nil
}

func (d *Drill) runCheck(ctx context.Context, w scenarios.Work) timeline.Mark {
	ctx, cancel := context.WithTimeout(ctx, d.plan.StepTimeout)
	defer cancel()
	command, err := d.stage.Plan(checkStep(w))
	if err == nil {
		err = command.Act(ctx)
	}
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return timeline.Mark{Kind: timeline.WorkFinished}
	case ctx.Err() != nil:
		return timeline.Mark{Kind: timeline.WorkUnanswered, Text: fmt.Sprintf("it ran for more than timeouts.step, %s", d.plan.StepTimeout)}
	case exited && exit.ExitCode() == unfinishedStatus:
		return timeline.Mark{Kind: timeline.WorkPending, Text: err.Error()}
	}
	return timeline.Mark{Kind: timeline.WorkUnanswered, Text: err.Error()}
}
