package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"lastcall/fixtures"
)

// sweep brackets the smallest safe preStop, and then the smallest safe grace period with that.
func (t *trial) sweep(ctx context.Context, args []string) error {
	sleeps := slices.Compact([]int{max(0, t.to.preStop-preStopWithin-1), max(0, t.to.preStop-2), t.to.preStop - 1})
	above, safe, err := t.bracket(ctx, args, sleeps, t.to.preStop, func(n int) settings { return settings{n, t.to.grace} })
	if err != nil {
		return err
	}
	if t.leastPreStop = between(above, safe); t.to.preStop-(above+1) > preStopWithin {
		t.miss("a preStop of %s may be safe", t.leastPreStop)
	}
	sleep, bare := safe, t.to.grace-margin
	graces := slices.Compact([]int{max(sleep, bare-graceWithin-1), max(sleep, bare-1)})
	if above, safe, err = t.bracket(ctx, args, graces, t.to.grace, func(n int) settings { return settings{sleep, n} }); err != nil {
		return err
	}
	if t.leastGrace = between(above, safe); bare-(above+1) > graceWithin {
		t.miss("a grace period of %s may be safe", t.leastGrace)
	}
	return nil
}

// bracket sweeps rising values below one that is safe. It gives the greatest that fails, or -1, and the least above that which passes.
func (t *trial) bracket(ctx context.Context, args []string, values []int, known int, cell func(int) settings) (fails, safe int, err error) {
	var sleeps, graces []string
	for _, n := range values {
		sleeps, graces = append(sleeps, strconv.Itoa(cell(n).preStop)), append(graces, strconv.Itoa(cell(n).grace))
	}
	dir := t.dir("sweep")
	args = slices.Concat(args, []string{"--sweep", "preStop=" + strings.Join(sleeps, ","), "--sweep", "grace=" + strings.Join(graces, ",")})
	if _, _, err := t.lab.do(ctx, len(values), "tune", dir, args...); err != nil {
		return 0, 0, err
	}
	safe = known
	for _, n := range slices.Backward(values) {
		var outcome fixtures.Outcome
		if err := outcome.Read(filepath.Join(dir, fmt.Sprintf("prestop-%d-grace-%d", cell(n).preStop, cell(n).grace))); err != nil {
			return 0, 0, err
		}
		switch outcome.Verdict {
		case "fail":
			return n, safe, nil
		case "pass":
			safe = n
		}
	}
	return -1, safe, nil
}

func between(above, upTo int) string {
	if above+1 == upTo {
		return strconv.Itoa(upTo)
	}
	return fmt.Sprintf("%d to %d", above+1, upTo)
}

// bisect finds both settings with `lastcall run`, from those that people copy.
func (t *trial) bisect(ctx context.Context, tuning time.Duration) error {
	best, runs, total := folklore, 0, time.Duration(0)
	for _, value := range []*int{&best.preStop, &best.grace} {
		low, high := 0, *value
		if value == &best.grace {
			low = best.preStop
		}
		for low < high {
			*value, runs = (low+high)/2, runs+1
			dir := t.dir("bisect-", runs)
			args, err := t.inputs(dir, best)
			if err != nil {
				return err
			}
			outcome, took, err := t.lab.do(ctx, 1, "run", dir, args...)
			if err != nil {
				return err
			}
			if total += took; outcome.Status == 0 {
				high = *value
			} else {
				low = *value + 1
			}
		}
		*value = high
	}
	speedUp := total.Seconds() / tuning.Seconds()
	t.bisecting = fmt.Sprintf("%.1f times as long: %d runs, for %d, %d", speedUp, runs, best.preStop, best.grace)
	if speedUp < leastSpeedUp {
		t.miss("bisecting takes only %.1f times as long", speedUp)
	}
	return nil
}
