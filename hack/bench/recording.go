package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"lastcall/timeline"
)

var (
	program = flag.String("lastcall", "bin/lastcall", "lastcall's program")
	judged  = flag.Int("requests", 5_000_000, "how many requests are judged")
)

// The requests of these real runs are multiplied.
const fewLost, mostLost = "diagnose/testdata/exit-without-drain.lastcall", "diagnose/testdata/bad-release.lastcall"

// recordingSize takes its ratio from the smallest file that vegeta could write for our own requests.
// Its attack also keeps each answer's headers and body.
func recordingSize(dir string) (result, error) {
	if _, err := against(dir, plain, lastcall("", 5000)); err != nil {
		return result{}, err
	}
	recording, err := timeline.ReadFile(filepath.Join(dir, "recording.lastcall"))
	if err != nil {
		return result{}, err
	}
	attack, err := against(dir, plain, vegetaAttack("-rate=5000"))
	if err != nil {
		return result{}, err
	}
	ours, bare := filepath.Join(dir, "flushed.lastcall"), filepath.Join(dir, "bare.gob")
	if err := errors.Join(writeRecording(ours, recording, recording.Requests.All()), writeGob(bare, recording.Requests.All(), bareAnswer)); err != nil {
		return result{}, err
	}
	each := func(path string, requests int) float64 {
		info, failed := os.Stat(path)
		if err = cmp.Or(err, failed); failed != nil {
			return 0
		}
		return float64(info.Size()) / float64(requests)
	}
	n := recording.Requests.Len()
	us, least, whole := each(ours, n), each(bare, n), each(filepath.Join(dir, "results.gob"), attack.served)
	return result{
		fmt.Sprintf("%.1f bytes a request", us),
		fmt.Sprintf("vegeta: %.0f with no headers or body, %.0f as its attack writes them", least, whole), least / us,
	}, err
}

// vegeta attack always keeps each answer's headers. These are the ones that our nginx gives.
var (
	bareAnswer  = vegeta.Result{}
	wholeAnswer = vegeta.Result{Body: []byte("ok\n"), Headers: http.Header{
		"Server": {"nginx"}, "Date": {time.Now().UTC().Format(http.TimeFormat)}, "Content-Type": {"text/plain"},
		"Content-Length": {"3"}, "Connection": {"keep-alive"},
	}}
)

func judgingBesideWhole(dir string) (result, error) {
	return judging(dir, fewLost, wholeAnswer)
}

func judgingMostlyLost(dir string) (result, error) {
	return judging(dir, mostLost, wholeAnswer)
}

func judgingBesideBare(dir string) (result, error) {
	return judging(dir, fewLost, bareAnswer)
}

func judging(dir, realRun string, answer vegeta.Result) (result, error) {
	recording, err := timeline.ReadFile(realRun)
	if err != nil {
		return result{}, err
	}
	ours, theirs := filepath.Join(dir, "many.lastcall"), filepath.Join(dir, "many.gob")
	// A recording has requests as they end, and `vegeta plot` would have to hold back any that were out of order.
	byEnd, byDue := multiplied(recording, *judged)
	if err := errors.Join(writeRecording(ours, recording, byEnd), writeGob(theirs, byDue, answer)); err != nil {
		return result{}, err
	}
	// Status 1 is the verdict that the run had.
	us, err := finish(pinned(measuredCore, "sh", "-c", `"$0" report "$1" --out "$2"; test $? = 1`, *program, ours, filepath.Join(dir, "out")))
	if err != nil {
		return result{}, err
	}
	them, err := finish(pinned(measuredCore, "sh", "-c", `vegeta report "$0" && vegeta plot --output "$0.html" "$0"`, theirs))
	if err != nil {
		return result{}, err
	}
	cost := func(f finished) string {
		return fmt.Sprintf("%.1f s of CPU, %d MB", f.cpu.Seconds(), f.ProcessState.SysUsage().(*syscall.Rusage).Maxrss*1024/1e6)
	}
	return result{fmt.Sprintf("%s, for %d requests", cost(us), *judged), "vegeta: " + cost(them), them.cpu.Seconds() / us.cpu.Seconds()}, nil
}

// multiplied gives n requests, in two orders. Each real one is repeated until the next was due, each
// time a little later to leave and to end.
func multiplied(recording *timeline.Recording, n int) (byEnd, byDue iter.Seq[timeline.Request]) {
	originals := slices.SortedFunc(recording.Requests.All(), func(a, b timeline.Request) int { return cmp.Compare(a.Due, b.Due) })
	inOrder := func(order []int) iter.Seq[timeline.Request] {
		return func(yield func(timeline.Request) bool) {
			for _, i := range order {
				r, random := originals[i], rand.New(rand.NewPCG(uint64(i), 0))
				copies, gap := (i+1)*n/len(originals)-i*n/len(originals), originals[min(i+1, len(originals)-1)].Due-r.Due
				for c := range copies {
					shift := gap * time.Duration(c) / time.Duration(copies)
					late := shift + time.Duration(random.ExpFloat64()*float64(100*time.Microsecond))
					slow := late + time.Duration(random.ExpFloat64()*float64(300*time.Microsecond))
					if !yield(r.With(timeline.Measures{Due: r.Due + shift, Sent: r.Sent + late, End: r.End + slow, Bytes: r.Bytes})) {
						return
					}
				}
			}
		}
	}
	order := make([]int, len(originals))
	for i := range order {
		order[i] = i
	}
	ended := slices.SortedFunc(slices.Values(order), func(a, b int) int { return cmp.Compare(originals[a].End, originals[b].End) })
	return inOrder(ended), inOrder(order)
}

// writeRecording writes a recording with other requests, and ends a block each second as a run does.
func writeRecording(path string, recording *timeline.Recording, requests iter.Seq[timeline.Request]) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	writer, err := timeline.NewWriter(file)
	add := func(record timeline.Record) {
		if err == nil {
			err = writer.Append(record)
		}
	}
	recording.Header.Format = timeline.Format
	add(timeline.Record{Header: &recording.Header})
	var flushed time.Duration
	for r := range requests {
		if add(timeline.Record{Request: &r}); err == nil && r.End > flushed+time.Second {
			err, flushed = writer.Flush(), r.End
		}
	}
	add(timeline.Record{Setup: &recording.Setup})
	for _, pod := range recording.Pods {
		add(timeline.Record{Pod: &pod})
	}
	for _, event := range recording.Events {
		add(timeline.Record{Event: &event})
	}
	for _, probes := range recording.Probes {
		add(timeline.Record{Probes: &probes})
	}
	for _, sample := range recording.Samples {
		add(timeline.Record{Sample: &sample})
	}
	for _, step := range recording.Steps {
		add(timeline.Record{Step: &step})
	}
	if add(timeline.Record{End: recording.End}); err == nil {
		err = writer.Flush()
	}
	return errors.Join(err, file.Close())
}

// writeGob writes requests as vegeta's results, each with the headers and body of one answer.
func writeGob(path string, requests iter.Seq[timeline.Request], answer vegeta.Result) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, began := bufio.NewWriter(file), time.Now()
	encoder, got := vegeta.NewEncoder(out), vegeta.Result{Method: http.MethodGet, URL: "http://127.0.0.1:8080/", Headers: answer.Headers, Body: answer.Body}
	for r := range requests {
		got.Code, got.Timestamp, got.Latency, got.BytesIn, got.Error = uint16(r.Status), began.Add(r.Due), r.End-r.Due, uint64(r.Bytes), r.Detail
		if err = encoder.Encode(&got); err != nil {
			break
		}
		got.Seq++
	}
	return errors.Join(err, out.Flush(), file.Close())
}
