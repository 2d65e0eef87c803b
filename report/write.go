// Package report renders a result for people and for programs. Every output but Progress is a pure
// function of the result, and treats all of its text as untrusted.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"lastcall/diagnose"
)

// The files that the command line points to.
const (
	PageFile    = "report.html"
	SummaryFile = "summary.md"
)

type output[T any] struct {
	name, signature string
	render          func(io.Writer, T) error
}

var outputs = []output[Run]{
	{"result.json", resultSignature, ofResult(writeJSON)},
	{PageFile, pageSignature, writeHTML},
	{"requests.csv", requestsSignature, ofResult(writeRequests)},
	{"events.csv", eventsSignature, ofResult(writeEvents)},
	{"pods.csv", podsSignature, ofResult(writePods)},
	{"junit.xml", junitSignature, ofOne(writeJUnit)},
	{SummaryFile, summarySignature, writeMarkdown},
	{"metrics.prom", metricsSignature, ofOne(writeMetrics)},
}

func ofResult(render func(io.Writer, *diagnose.Result) error) func(io.Writer, Run) error {
	return func(w io.Writer, run Run) error { return render(w, run.Result) }
}

func ofOne(render func(io.Writer, Suite) error) func(io.Writer, Run) error {
	return func(w io.Writer, run Run) error { return render(w, Suite{run}) }
}

// Files lists the names of the files that Write makes.
var Files = func() (names []string) {
	for _, o := range outputs {
		names = append(names, o.name)
	}
	return names
}()

// Write makes dir and puts each of Files in it. One that cannot be written does not stop the rest,
// unless the run passed: then none is left. It replaces and removes only files that lastcall wrote.
func Write(dir string, result *diagnose.Result) error {
	return Run{Result: result}.Write(dir)
}

// Write is the function of that name, with what the run is held against.
func (r Run) Write(dir string) error {
	return saveAll(dir, outputs, r, r.Outcome())
}

func saveAll[T any](dir string, outputs []output[T], content T, outcome diagnose.Verdict) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("making the output folder: %w", err)
	}
	var failures []error
	for _, o := range outputs {
		if err := o.save(dir, content); err != nil {
			failures = append(failures, fmt.Errorf("writing %s: %w", filepath.Join(dir, o.name), err))
			o.remove(dir) // it would be another run's
		}
	}
	if failures != nil && outcome == diagnose.Pass {
		for _, o := range outputs {
			o.remove(dir)
		}
	}
	return errors.Join(failures...)
}

// save goes through a temporary name, so that a pipeline never reads half a file.
func (o output[T]) save(dir string, content T) error {
	if err := o.checkReplaceable(dir); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "."+o.name+".*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	// A later CI step may read it as another user. Some mounted folders have no modes to set.
	_ = file.Chmod(0o644)
	buffer := bufio.NewWriterSize(file, 1<<16)
	err = o.render(buffer, content)
	if err == nil {
		err = buffer.Flush()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, o.name))
}
