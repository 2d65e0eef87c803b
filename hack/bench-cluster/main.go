// Command bench-cluster times whole runs of lastcall on real kind, each beside its peer, and prints a table.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	"lastcall/fixtures"
)

type bench struct {
	cluster   fixtures.Cluster
	kind, out string
	runs      int
	// down is nil until the warm cluster is up.
	down func()
}

type row struct {
	what, lastcall, beside, result, goal string
}

// The cold start comes first, as no other cluster may run beside it.
var parts = []struct {
	name    string
	measure func(*bench, context.Context) ([]row, error)
}{
	{"commands", (*bench).commands}, {"cold", (*bench).cold}, {"warm", (*bench).warm}, {"suite", (*bench).suite},
}

func main() {
	b := &bench{}
	flag.StringVar(&b.cluster.Program, "lastcall", "bin/lastcall", "the program under test")
	flag.StringVar(&b.kind, "kind", "bin/kind", "kind's own command")
	flag.StringVar(&b.cluster.Name, "cluster", "lastcall-bench", "the kind cluster; cold needs it not to exist")
	flag.StringVar(&b.out, "out", "lastcall-out/bench-cluster", "folder for each run's outputs")
	flag.IntVar(&b.runs, "runs", 1, "runs of cold and of warm, of which the median counts")
	only := flag.String("run", "", "regular expression for the parts: commands, cold, warm, suite")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil || b.runs < 1 {
		log.Fatal("-run takes a regular expression, and -runs at least 1")
	}
	if err := b.measure(pattern); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) measure(only *regexp.Regexp) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer func() {
		if b.down != nil {
			b.down()
		}
	}()
	fmt.Println("| what | lastcall | beside | result | goal |\n| --- | --- | --- | --- | --- |")
	for _, part := range parts {
		if !only.MatchString(part.name) {
			continue
		}
		rows, err := part.measure(b, ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
		for _, r := range rows {
			fmt.Printf("| %s | %s | %s | %s | %s |\n", r.what, r.lastcall, r.beside, r.result, r.goal)
		}
	}
	return nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[(len(times)-1)/2] + times[len(times)/2]) / 2
}

func seconds(d time.Duration) string {
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func timesFaster(ours, theirs time.Duration) string {
	return fmt.Sprintf("%.2f times faster", theirs.Seconds()/ours.Seconds())
}
