package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"lastcall/diagnose"
	"lastcall/timeline"
)

func (b *bench) warm(ctx context.Context) (rows []row, err error) {
	if err := b.warmUp(ctx); err != nil {
		return nil, err
	}
	for _, c := range []struct {
		name string
		long time.Duration
	}{{"healthy", 3 * time.Second}, {"endpoint-removal-race", time.Second}} {
		var verdicts []string
		var total, own, before, atRest, after []time.Duration
		for range b.runs {
			r, began, printed, err := b.runUntil(ctx, c.name, "Report: ", false)
			if err != nil {
				return nil, err
			}
			result := diagnose.Judge(r)
			if verdicts = append(verdicts, string(result.Verdict)); len(r.Steps) == 0 || r.Steps[0].Settled == 0 {
				return nil, fmt.Errorf("%s: %s", c.name, result.Summary)
			}
			step, start := r.Steps[0], r.Header.Started.Sub(began)
			created, ready := appStart(r)
			took := printed.Sub(began)
			total, own = append(total, took), append(own, took-(ready-created)-(step.Settled-step.Start)-c.long)
			before, atRest, after = append(before, start+created), append(atRest, step.Start-ready), append(after, took-start-step.Settled)
		}
		rows = append(rows, row{
			fmt.Sprintf("a warm run (%s), less the app's start, the disruption and a long request of %s", strings.Join(slices.Compact(verdicts), ", "), seconds(c.long)),
			seconds(median(own)), "",
			fmt.Sprintf("of %s: %s to the first pod, %s at rest, %s after the rollout",
				seconds(median(total)), seconds(median(before)), seconds(median(atRest)), seconds(median(after))),
			"3 s",
		})
	}
	return rows, nil
}

// appStart is from the first pod's creation until the last of the deploy is ready.
func appStart(r *timeline.Recording) (created, ready time.Duration) {
	created = r.Steps[0].Start
	for _, e := range r.Events {
		if e.Kind == timeline.Created {
			created = min(created, e.At)
		} else if e.Kind == timeline.Ready && e.At < r.Steps[0].Start {
			ready = max(ready, e.At)
		}
	}
	return created, ready
}
