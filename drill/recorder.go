package drill

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"lastcall/secret"
	"lastcall/timeline"
)

// RecordingFile is the recording's name in the output folder.
const RecordingFile = "recording.lastcall"

const (
	flushInterval = 900 * time.Millisecond
	maxText       = 16 << 10
)

// recorder masks secrets in each record, and then adds it to the file. It keeps none in memory.
type recorder struct {
	secrets *secret.Scrubber
	noLogs  bool
	work    workTally
	file    *os.File
	ended   chan struct{}

	mu sync.Mutex
	// writer is nil after the End, or an error.
	writer *timeline.Writer
	err    error
}

func newRecorder(dir string, secrets *secret.Scrubber) (*recorder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	// Another run may still be writing the old file, and each must read back its own.
	path := filepath.Join(dir, RecordingFile)
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(path)
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	r := &recorder{secrets: secrets, file: file, ended: make(chan struct{})}
	if r.writer, err = timeline.NewWriter(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	go r.keepFlushing()
	return r, nil
}

func (r *recorder) keepFlushing() {
	for tick := time.Tick(flushInterval); ; {
		select {
		case <-tick:
			r.write((*timeline.Writer).Flush)
		case <-r.ended:
			return
		}
	}
}

// add takes over the record. It ignores those that come after the End.
func (r *recorder) add(record timeline.Record) {
	if record.Mark != nil && !r.work.admit(record.Mark) {
		return
	}
	if r.noLogs && record.Event != nil && record.Event.Kind == timeline.Log {
		return
	}
	if r.noLogs && record.Mark != nil && record.Mark.Log != 0 {
		record.Mark.ID = "" // it is part of a log line; marks are paired by Key
	}
	r.mask(record)
	r.write(func(w *timeline.Writer) error {
		if err := w.Append(record); err != nil || record.End == nil {
			return err
		}
		r.writer = nil
		return w.Flush()
	})
}

func (r *recorder) write(do func(*timeline.Writer) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.writer == nil {
		return
	}
	if r.err = do(r.writer); r.err != nil {
		r.writer = nil
	}
	if errors.Is(r.err, syscall.ENOSPC) || errors.Is(r.err, syscall.EDQUOT) {
		r.err = fmt.Errorf("%w: the run has no verdict; free some space, or give another folder with --out", r.err)
	}
}

func (r *recorder) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// close ends the recording and reads it back, so that a verdict rests on what `lastcall report` will find.
func (r *recorder) close(end timeline.End) (recording *timeline.Recording, err error) {
	r.add(timeline.Record{End: &end})
	close(r.ended)
	if err = r.failure(); err == nil {
		recording, err = timeline.Read(io.NewSectionReader(r.file, 0, math.MaxInt64))
	}
	if err == nil && recording.End == nil {
		err = errors.New("something else cut the file short")
	}
	if err = errors.Join(err, r.file.Close()); err != nil {
		return nil, err
	}
	return recording, nil
}

// mask cleans every field that may hold text from the user, a pod or the cluster.
func (r *recorder) mask(record timeline.Record) {
	// texts are lastcall's own, fields are short values from a workload, and logTexts may quote its output.
	var texts, fields, logTexts []*string
	switch {
	case record.Request != nil:
		fields = append(fields, &record.Request.Detail)
	case record.Event != nil && slices.Contains(workloadOutputKinds, record.Event.Kind):
		logTexts = append(logTexts, &record.Event.Text)
	case record.Event != nil:
		texts = append(texts, &record.Event.Text)
	case record.Mark != nil:
		fields, logTexts = append(fields, &record.Mark.ID), append(logTexts, &record.Mark.Text)
	case record.Step != nil:
		texts, logTexts = append(texts, &record.Step.Label), append(logTexts, &record.Step.Stalled)
	case record.End != nil:
		logTexts = append(logTexts, &record.End.Error, &record.End.Unhealthy)
	case record.Header != nil:
		texts = append(texts, &record.Header.Scenario)
		for i := range record.Header.Command {
			texts = append(texts, &record.Header.Command[i])
		}
	case record.Pod != nil:
		record.Pod.Containers = slices.Clone(record.Pod.Containers)
		for i := range record.Pod.Containers {
			c := &record.Pod.Containers[i]
			texts = append(texts, &c.Hook, &c.Readiness, &c.Liveness, &c.Startup)
		}
	case record.Setup != nil:
		for i := range record.Setup.Changes {
			texts = append(texts, &record.Setup.Changes[i])
		}
		for _, class := range record.Setup.Classes {
			for i := range class.Links {
				texts = append(texts, &class.Links[i].Label)
			}
		}
	}
	scrubAll(texts, r.secrets.Scrub)
	scrubAll(fields, r.secrets.ScrubField)
	scrubAll(logTexts, r.secrets.ScrubLog)
}

// workloadOutputKinds are the events whose text may hold a log, the output of a hook or probe, or expanded arguments.
var workloadOutputKinds = []timeline.Kind{timeline.Log, timeline.Warning, timeline.PreStopFailed, timeline.Process}

// scrubAll replaces each of texts with at most the last maxText bytes of its scrubbed form.
func scrubAll(texts []*string, scrub func(string) string) {
	for _, text := range texts {
		if *text != "" {
			masked := scrub(*text)
			*text = strings.ToValidUTF8(masked[max(0, len(masked)-maxText):], "\uFFFD")
		}
	}
}
