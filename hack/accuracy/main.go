// Command accuracy runs the fixtures through lastcall on real kind, and prints a table of the
// expected against the found. It exits with 1 unless the accuracy goals are met.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"lastcall/fixtures"
)

func main() {
	var m matrix
	flag.StringVar(&m.program, "lastcall", "bin/lastcall", "the program under test")
	flag.StringVar(&m.out, "out", "lastcall-out/accuracy", "folder for each run's outputs")
	flag.StringVar(&m.clusterName, "cluster", "lastcall-accuracy", "kind cluster to reuse or create; multi-node cases use `NAME`-nodes")
	flag.IntVar(&m.runs, "runs", 10, "runs of each case")
	flag.IntVar(&m.parallel, "parallel", 3, "faulty runs at once")
	flag.BoolVar(&m.busy, "busy", false, "keep every core busy, and allow inconclusive verdicts that say so")
	only := flag.String("cases", "", "regular expression for the cases' names")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	m.cases = slices.DeleteFunc(slices.Clone(fixtures.Cases), func(c fixtures.Case) bool { return !pattern.MatchString(c.Name) })
	if len(m.cases) == 0 || m.runs < 1 {
		log.Fatal("nothing to run")
	}
	if err := m.run(); err != nil {
		log.Fatal(err)
	}
	if !m.print(os.Stdout) {
		os.Exit(1)
	}
}

type matrix struct {
	program, out   string
	clusterName    string
	runs, parallel int
	busy           bool
	cases          []fixtures.Case

	mu       sync.Mutex
	outcomes map[string][]fixtures.Outcome
}

// run has the one-node cases share a cluster. The others drain nodes, so they take turns on another.
func (m *matrix) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	m.outcomes = map[string][]fixtures.Outcome{}
	for _, several := range []bool{false, true} {
		cases := slices.DeleteFunc(slices.Clone(m.cases), func(c fixtures.Case) bool { return c.Nodes > 1 != several })
		if len(cases) == 0 {
			continue
		}
		cluster, parallel := fixtures.Cluster{Program: m.program, Name: m.clusterName}, m.parallel
		if several {
			cluster.Name, cluster.Workers, parallel = m.clusterName+"-nodes", cases[0].Nodes-1, 1
		}
		down, err := cluster.Up(ctx)
		if err != nil {
			return err
		}
		err = m.runOn(ctx, cluster, cases, parallel)
		if down(); err != nil {
			return err
		}
	}
	return nil
}

func (m *matrix) runOn(ctx context.Context, cluster fixtures.Cluster, cases []fixtures.Case, parallel int) error {
	if m.busy {
		defer hogCores()()
	}
	group, ctx := errgroup.WithContext(ctx)
	// A starved machine cannot give a pass, so each healthy case gets two cores.
	healthy := min(parallel, max(1, runtime.NumCPU()/2))
	room := semaphore.NewWeighted(int64(parallel * healthy))
	shares := map[string]int64{"fail": int64(healthy), "pass": int64(parallel), "inconclusive": int64(parallel)}
	slices.SortStableFunc(cases, func(a, b fixtures.Case) int { return strings.Compare(a.Verdict, b.Verdict) })
	for run := 1; run <= m.runs; run++ {
		for _, c := range cases {
			if err := room.Acquire(ctx, shares[c.Verdict]); err != nil {
				return cmp.Or(group.Wait(), err)
			}
			group.Go(func() error {
				defer room.Release(shares[c.Verdict])
				outcome, err := cluster.RunCase(ctx, c, filepath.Join(m.out, fmt.Sprintf("%s-%d", c.Name, run)))
				if err != nil {
					return fmt.Errorf("%s: %w", c.Name, err)
				}
				mark := "ok   "
				if !m.verdictHolds(c, outcome) || outcome.Verdict == c.Verdict && !c.RightCause(outcome) {
					mark = "WRONG"
				}
				log.Printf("%s %s, run %d: %s", mark, c.Name, run, outcome)
				m.mu.Lock()
				defer m.mu.Unlock()
				m.outcomes[c.Name] = append(m.outcomes[c.Name], outcome)
				return nil
			})
		}
	}
	return group.Wait()
}
