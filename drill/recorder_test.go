package drill

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"lastcall/secret"
	"lastcall/timeline"
)

func startRecording(t *testing.T, dir, scenario string) *recorder {
	t.Helper()
	r, err := newRecorder(dir, &secret.Scrubber{})
	if err != nil {
		t.Fatal(err)
	}
	r.add(timeline.Record{Header: &timeline.Header{Format: timeline.Format, Scenario: scenario}})
	return r
}

func served(n int) timeline.Record {
	due := time.Duration(n) * 200 * time.Microsecond
	return timeline.Record{Request: &timeline.Request{Due: due, Sent: due, End: due + time.Duration(n*n%997)*time.Microsecond, Outcome: timeline.OK}}
}

func TestRecordsReachTheFileWhenNoMoreCome(t *testing.T) {
	dir := t.TempDir()
	r := startRecording(t, dir, "")
	defer r.close(timeline.End{}) //nolint:errcheck
	r.add(served(1))
	for deadline := time.Now().Add(10 * flushInterval); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if recording, err := timeline.ReadFile(filepath.Join(dir, RecordingFile)); err == nil && recording.Requests.Len() == 1 {
			return
		}
	}
	t.Error("the request was never written")
}

func TestTheRecorderKeepsNoRequests(t *testing.T) {
	const batch = 300_000
	r, sent := startRecording(t, t.TempDir(), ""), 0
	heapAfterBatch := func() int {
		for range batch {
			r.add(served(sent))
			sent++
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	first := heapAfterBatch()
	heapAfterBatch()
	if grown := heapAfterBatch() - first; grown > 2<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	recording, err := r.close(timeline.End{})
	r.add(served(0))
	if err != nil || r.failure() != nil || recording.Requests.Len() != sent {
		t.Errorf("got %v and %v, or not all %d requests", err, r.failure(), sent)
	}
}

func TestTwoRunsInOneFolderEachJudgeTheirOwn(t *testing.T) {
	dir := t.TempDir()
	for name, r := range map[string]*recorder{"first": startRecording(t, dir, "first"), "second": startRecording(t, dir, "second")} {
		if recording, err := r.close(timeline.End{}); err != nil || recording.Header.Scenario != name {
			t.Errorf("the %s run got %+v, %v", name, recording, err)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: RecordingFile, Err: syscall.ENOSPC}
}

func TestAFullDiskLeavesNothingToJudge(t *testing.T) {
	r := startRecording(t, t.TempDir(), "")
	r.write(func(*timeline.Writer) (err error) {
		r.writer, err = timeline.NewWriter(fullDisk{})
		return err
	})
	r.add(served(1))
	recording, err := r.close(timeline.End{})
	if recording != nil || !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "free some space") {
		t.Errorf("got %+v, %v", recording, err)
	}
}
