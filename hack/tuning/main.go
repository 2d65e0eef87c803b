// Command tuning checks `lastcall tune` on real kind: that its patches pass, how near they are to the
// smallest safe settings, and how long it takes. It exits with 1 unless the goals are met.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"lastcall/fixtures"
)

func main() {
	l := &lab{cluster: fixtures.Cluster{Name: "lastcall-accuracy"}}
	flag.StringVar(&l.cluster.Program, "lastcall", "bin/lastcall", "the program under test")
	flag.StringVar(&l.out, "out", "lastcall-out/tuning", "folder for each run's outputs")
	flag.IntVar(&l.runs, "runs", 10, "runs of each patch")
	flag.DurationVar(&l.gap, "gap", 10*time.Second, "time between the starts of runs, which bounds the machine's load")
	only := flag.String("cases", "", "regular expression for the trials' names")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	var chosen []*trial
	for _, t := range trials() {
		if t.lab = l; pattern.MatchString(t.name) {
			chosen = append(chosen, t)
		}
	}
	if len(chosen) == 0 || l.runs < 1 {
		log.Fatal("nothing to run")
	}
	if err := l.carryOut(chosen); err != nil {
		log.Fatal(err)
	}
	if !printTable(chosen) {
		os.Exit(1)
	}
}

func trials() (all []*trial) {
	for _, server := range fixtures.Servers {
		for _, long := range []time.Duration{3 * time.Second, 12 * time.Second} {
			for _, lag := range []string{"0s", "8s"} {
				all = append(all, &trial{
					name: fmt.Sprintf("%s-long-%s-lag-%s", server, long, lag), server: server, long: long, lag: lag, from: settings{0, 30},
					// The quickest and the slowest.
					bisects: server == "go" && (long == 3*time.Second) == (lag == "0s"),
				})
			}
		}
	}
	return append(all, &trial{name: "folklore", server: "go", long: 3 * time.Second, from: folklore})
}

func (l *lab) carryOut(trials []*trial) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	down, err := l.cluster.Up(ctx)
	if err != nil {
		return err
	}
	defer down()
	var group errgroup.Group
	for _, t := range trials {
		group.Go(func() error {
			if err := t.carryOut(ctx); err != nil {
				t.miss("%v", err)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// printTable writes Markdown, and reports whether every goal is met.
func printTable(trials []*trial) bool {
	fmt.Println("| trial | preStop, grace | patched runs that pass | smallest safe preStop | smallest safe grace | time, in runs | bisecting takes |")
	fmt.Println("| --- | --- | --- | --- | --- | --- | --- |")
	for _, t := range trials {
		fmt.Printf("| %s | %d, %d | %d of %d | %s | %s | %.1f | %s |\n",
			t.name, t.to.preStop, t.to.grace, t.passed, t.lab.runs, t.leastPreStop, t.leastGrace, t.inRuns, t.bisecting)
	}
	met := true
	for _, t := range trials {
		for _, miss := range t.misses {
			fmt.Printf("MISSED %s: %s\n", t.name, miss)
			met = false
		}
	}
	return met
}
