package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	vegeta "github.com/tsenart/vegeta/v12/lib"
)

// vegetaAttack runs vegeta's own program, which writes its results to a file.
func vegetaAttack(flags ...string) generator {
	return func(dir, address string, how speech) (effort, error) {
		results := filepath.Join(dir, "results.gob")
		cmd := pinned(measuredCore, slices.Concat([]string{"vegeta", "attack", "-duration=" + span.String(), "-output=" + results}, how.vegetaFlags(), flags)...)
		cmd.Stdin = strings.NewReader("GET " + how.url(address) + "\n")
		run, err := finish(cmd)
		if err != nil {
			return effort{}, err
		}
		file, err := os.Open(results)
		if err != nil {
			return effort{}, err
		}
		defer func() { _ = file.Close() }()
		got := effort{name: "vegeta: ", cpu: run.cpu}
		for decoder := vegeta.NewDecoder(bufio.NewReader(file)); ; {
			var result vegeta.Result
			if decoder.Decode(&result) != nil {
				return got, nil
			}
			if result.Code == http.StatusOK {
				got.served++
			}
		}
	}
}

var wrkTotal = regexp.MustCompile(`(\d+) requests in`)

// wrk keeps only a histogram, which makes it the limit and no peer.
func wrk(_, address string, how speech) (effort, error) {
	run, err := finish(pinned(measuredCore, "wrk", "-t1", "-c"+flatOutConnections, fmt.Sprintf("-d%.0fs", span.Seconds()), how.url(address)))
	if err != nil {
		return effort{}, err
	}
	total := wrkTotal.FindSubmatch(run.output)
	if total == nil {
		return effort{}, fmt.Errorf("wrk gave no total: %s", run.output)
	}
	served, err := strconv.Atoi(string(total[1]))
	return effort{name: "wrk: ", served: served, cpu: run.cpu}, err
}
