// Command bench measures lastcall beside its peers in one run, and prints one table. It needs Linux
// with two cores, and nginx, wrk, openssl, taskset and vegeta in PATH.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// row is one line of the table.
type row struct {
	name, target string
	// measure gets an empty directory for its files.
	measure func(dir string) (result, error)
}

// result is a row's figures as they are shown. ratio is how many times better ours is, or zero with no peer.
type result struct {
	ours, peer string
	ratio      float64
}

var rows = []row{
	{"kept-alive at 5,000/s", "2", beside(plain, timeline.KeptAlive, 5000)},
	{"kept-alive, flat out", "2", keptAliveFlatOut},
	{"kept-alive, beside the limit", "0.75", keptAliveBesideWrk},
	{"fresh at 2,500/s", "1.5", beside(plain, timeline.Fresh, 2500)},
	{"fresh, flat out", "1.5", freshFlatOut},
	{"TLS, kept-alive at 1,000/s", "", beside(speech{scenarios.HTTP1, true, "/"}, timeline.KeptAlive, 1000)},
	{"TLS, fresh at 300/s", "", beside(speech{scenarios.HTTP1, true, "/"}, timeline.Fresh, 300)},
	{"HTTP/2 at 5,000/s", "", beside(speech{scenarios.HTTP2, false, "/"}, timeline.KeptAlive, 5000)},
	{"1 MiB answers at 300/s", "", beside(speech{scenarios.HTTP1, false, largePath}, timeline.KeptAlive, 300)},
	{"1 MiB answers over HTTP/2 and TLS at 150/s", "", beside(speech{scenarios.HTTP2, true, largePath}, timeline.KeptAlive, 150)},
	{"lateness at 5,000/s, p99", "under 2 ms", lateness},
	{"memory at 5,000/s", "flat", memoryOverTime},
	{"memory for 5,000 open streams", "", memoryForStreams},
	{"recording size", "10", recordingSize},
	{"judging and rendering", "3, under 500 MB", judgingBesideWhole},
	{"judging, with most requests lost", "under 500 MB", judgingMostlyLost},
	{"judging, beside results stripped of headers", "", judgingBesideBare},
}

func main() {
	filter := flag.String("run", "", "measure only the rows whose names match this regular expression")
	flag.Parse()
	log.SetFlags(0)
	if flag.Arg(0) == agentCommand {
		if err := serveAgent(); err != nil {
			log.Fatal(err)
		}
		return
	}
	wanted, err := regexp.Compile(*filter)
	if err != nil {
		log.Fatalf("-run: %v", err)
	}
	fmt.Println("| what | lastcall | beside | times better | target |\n| --- | --- | --- | --- | --- |")
	for _, r := range rows {
		if !wanted.MatchString(r.name) {
			continue
		}
		if err := r.print(); err != nil {
			log.Fatalf("%s: %v", r.name, err)
		}
	}
}

func (r row) print() error {
	dir, err := os.MkdirTemp("", "lastcall-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	got, err := r.measure(dir)
	if err != nil {
		return err
	}
	ratio := ""
	if got.ratio > 0 {
		ratio = fmt.Sprintf("%.2f", got.ratio)
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", r.name, got.ours, got.peer, ratio, r.target)
	return nil
}
