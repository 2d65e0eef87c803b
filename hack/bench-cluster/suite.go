package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Each case has the name of its cause.
var suiteCases = []string{
	"endpoint-removal-race", "exit-without-drain", "grace-too-short", "signal-ignored",
	"idle-close-race", "ready-too-early", "capacity-gap", "rollout-stalled",
}

func (b *bench) suite(ctx context.Context) ([]row, error) {
	if err := b.warmUp(ctx); err != nil {
		return nil, err
	}
	var scenarios []string
	for _, name := range suiteCases {
		path, err := b.write(name)
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(path, fmt.Appendf(text, "expect: {fail: %s}\n", name), 0o644)
		}
		if err != nil {
			return nil, err
		}
		scenarios = append(scenarios, path)
	}
	together, err := b.runSuite(ctx, "suite", scenarios)
	if err != nil {
		return nil, err
	}
	inTurn, err := b.runSuite(ctx, "suite-in-turn", append(scenarios, "--parallel", "1"))
	if err != nil {
		return nil, err
	}
	return []row{{
		"a suite of 8 cases", together.String(), "one after another " + inTurn.String(),
		fmt.Sprintf("%s; %d cores allow %.2f", timesFaster(together.took, inTurn.took), runtime.NumCPU(),
			inTurn.took.Seconds()*float64(runtime.NumCPU())/together.busy.Seconds()),
		"4 times",
	}}, nil
}

type suiteRun struct {
	took, busy time.Duration
	status     int
}

func (s suiteRun) String() string {
	text := fmt.Sprintf("%s (%.0f core-seconds, %.0f%% of the machine)", seconds(s.took), s.busy.Seconds(), 100*s.busy.Seconds()/s.took.Seconds()/float64(runtime.NumCPU()))
	if s.status != 0 {
		text += ", NOT every case as expected"
	}
	return text
}

func (b *bench) runSuite(ctx context.Context, folder string, args []string) (suiteRun, error) {
	before := busyTime()
	run, err := b.cluster.Start(ctx, "run", filepath.Join(b.out, folder), args...)
	if err == nil {
		err = run.Await("index.html")
	}
	if err != nil {
		return suiteRun{}, err
	}
	return suiteRun{took: time.Since(run.Began), busy: busyTime() - before, status: run.Status()}, ctx.Err()
}

// busyTime is how long all cores have been busy. It is zero where there is no /proc.
func busyTime() time.Duration {
	const jiffy = 10 * time.Millisecond
	stat, _ := os.ReadFile("/proc/stat")
	var user, nice, system, idle, waiting, irq, softIRQ time.Duration
	_, _ = fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &waiting, &irq, &softIRQ)
	return (user + nice + system + irq + softIRQ) * jiffy
}
