// Package tune measures a rollout, proposes the preStop sleep and the grace period that it needs,
// and proves them.
package tune

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lastcall/diagnose"
	"lastcall/drill"
	"lastcall/scenarios"
)

const (
	// The measuring rollout allows at least this long to drain, and to start.
	generousDrain = 30
	generousStart = 300
)

// Tuner tunes one plan's workload.
type Tuner struct {
	plan    *drill.Plan
	subject *subject
	known   known
	try     Try
}

// Try runs a plan, with its reports in a folder of that name. It is called concurrently.
type Try func(ctx context.Context, plan *drill.Plan, name string) (*diagnose.Result, error)

// Outcome is the end of tuning. Only a pass has a Patch.
type Outcome struct {
	Verdict diagnose.Verdict
	// Blocker is the run that stood in the way, and BlockerName its name.
	Blocker     *diagnose.Result
	BlockerName string
	// Text says what was found, a sentence or two to a line.
	Text  []string
	Patch []byte
}

// New checks that a plan can be tuned. lagGiven says that its routing lag is production's, even if it is zero.
func New(plan *drill.Plan, lagGiven bool, margin time.Duration, try Try) (*Tuner, error) {
	subject, err := newSubject(plan)
	t := &Tuner{plan: plan, subject: subject, try: try, known: known{margin: max(margin, plan.MinMargin)}}
	t.known.longRequest = plan.LongDuration > 0 || slices.ContainsFunc(plan.Classes, func(c scenarios.Class) bool { return c.Long })
	if lagGiven || plan.RoutingLag > 0 {
		t.known.lag = &plan.RoutingLag
	}
	if plan.Registry != nil {
		t.known.cacheTime = plan.Registry.CacheTime
	}
	return t, err
}

// sideBySide is how many copies of a service a machine can run and still keep time.
func sideBySide() int {
	return min(4, max(2, runtime.NumCPU()/2))
}

// Run measures, proposes and proves.
func (t *Tuner) Run(ctx context.Context) (*Outcome, error) {
	m, blocked, err := t.measure(ctx)
	if blocked != nil || err != nil {
		return blocked, err
	}
	current := t.subject.current
	to, reasons := propose(current, m, t.known)
	if t.subject.hookIsRequest() {
		reasons = append(reasons, fmt.Sprintf("The hook is a request, and a hook has one action, so no sleep is added: its handler must take %d s.", to.PreStop))
		to.PreStop = current.PreStop
	} else if given := t.subject.sleepGiven(to.PreStop); given != to.PreStop {
		reasons = append(reasons, fmt.Sprintf("The hook's command can be patched only to sleep %d s: change it by hand to sleep %d s.", given, to.PreStop))
		to.PreStop = given
	}
	patch, err := t.subject.patch(to)
	if err != nil {
		return nil, err
	}
	proofs, err := t.tryAll(ctx, slices.Repeat([]Settings{to}, sideBySide()), t.plan.Steps, proofName)
	if err != nil {
		return nil, err
	}
	terminations := 0
	for i, proof := range proofs {
		if proof.Verdict != diagnose.Pass {
			return blockedBy(proof, proofName(i), append(reasons, "That proposal did not pass its proof, so there is no patch.")...), nil
		}
		for _, p := range proof.Pods {
			if p.Shutdown != nil {
				terminations++
			}
		}
	}
	if terminations == 0 {
		return &Outcome{Verdict: diagnose.Inconclusive, Text: append(reasons,
			"No step gave a pod time to stop, so that proposal is not proved and there is no patch: add a step such as restart.")}, nil
	}
	headline := fmt.Sprintf("preStop sleep %d s (was %d), grace period %d s (was %d): all %s clean, in %d copies.",
		to.PreStop, current.PreStop, to.Grace, current.Grace, diagnose.Counted(terminations, "termination"), len(proofs))
	outcome := &Outcome{Verdict: diagnose.Pass, Text: slices.Concat([]string{headline}, reasons, []string{pace(to.PreStop-current.PreStop, proofs[0].Steps[0])})}
	outcome.Patch, err = t.subject.patchFile(patch)
	return outcome, err
}

func proofName(i int) string {
	return fmt.Sprint("proof-", i+1)
}

func pace(more int, proof diagnose.Step) string {
	way, took := "later", ""
	if proof.DisruptionMs != nil {
		took = fmt.Sprintf(" In the proof, %s took %.0f s.", proof.Label, *proof.DisruptionMs/1000)
	}
	switch {
	case more == 0:
		return "A rollout takes as long as before." + took
	case more < 0:
		way, more = "sooner", -more
	}
	return fmt.Sprintf("Each pod stops %d s %s, and a rollout ends that much %s (a StatefulSet's, that much for each pod).", more, way, way) + took
}

func blockedBy(result *diagnose.Result, name string, text ...string) *Outcome {
	return &Outcome{Verdict: result.Verdict, Blocker: result, BlockerName: name, Text: text}
}

// measure runs one restart with time to spare, and a second if the first shows that it had too little.
func (t *Tuner) measure(ctx context.Context) (measured, *Outcome, error) {
	const name = "measure"
	current := t.subject.current
	sleep, _ := t.known.sleepFor(0)
	longSeconds := t.plan.LongDuration.Seconds()
	generous := Settings{PreStop: sleep, Grace: sleep + max(current.Grace, ceil(longSeconds)+generousDrain)}
	if current.Startup > 0 {
		generous.Startup = max(current.Startup, generousStart)
	}
	for again, lag := false, 0.0; ; again = true {
		results, err := t.tryAll(ctx, []Settings{generous}, []scenarios.Step{{Kind: scenarios.Restart}}, func(int) string { return name })
		if err != nil {
			return measured{}, nil, err
		}
		result := results[0]
		m := measure(result, generous.PreStop)
		m.lag, m.request = max(m.lag, lag), max(m.request, longSeconds)
		switch {
		case result.Verdict == diagnose.Pass:
			return m, nil, nil
		case result.Verdict != diagnose.Fail:
			return m, blockedBy(result, name, "The measuring rollout proved nothing, so there is no patch."), nil
		case again || slices.ContainsFunc(result.Findings, needsMoreThanTime):
			hook := fmt.Sprintf("a preStop sleep of %d s", generous.PreStop)
			if t.subject.hookIsRequest() {
				hook = "its own preStop request, to which no sleep can be added,"
			}
			return m, blockedBy(result, name, fmt.Sprintf("It fails even with %s and a grace period of %d s, so there is no patch. "+
				"The findings say what must change first.", hook, generous.Grace)), nil
		}
		lag = m.lag
		generous.PreStop, _ = t.known.sleepFor(lag)
		generous.Grace += generous.PreStop + 2*ceil(m.request)
	}
}

func needsMoreThanTime(f diagnose.Finding) bool {
	return f.Severity == diagnose.Failing &&
		!slices.Contains([]string{"endpoint-removal-race", "stale-route", "grace-too-short", "prestop-exhausts-grace", "margin-too-small"}, f.Cause)
}

// tryAll runs the steps with each of the settings, some at once unless they would share what is outside their namespaces.
func (t *Tuner) tryAll(ctx context.Context, all []Settings, steps []scenarios.Step, name func(int) string) ([]*diagnose.Result, error) {
	results := make([]*diagnose.Result, len(all))
	group, ctx := errgroup.WithContext(ctx)
	if group.SetLimit(sideBySide()); t.plan.NeedsWholeCluster() {
		group.SetLimit(1)
	}
	for i, settings := range all {
		group.Go(func() error {
			patch, err := t.subject.patch(settings)
			if err != nil {
				return err
			}
			plan, err := t.plan.Patched(patch)
			if err != nil {
				return err
			}
			plan.Steps = steps
			results[i], err = t.try(ctx, plan, name(i))
			return err
		})
	}
	return results, group.Wait()
}
