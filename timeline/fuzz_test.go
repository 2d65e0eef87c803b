package timeline

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

const headerLine = `{"header":{"format":2}}` + "\n"

var compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)) // the options are valid

func frameOf(kind frameKind, content []byte) []byte {
	frame := compressor.EncodeAll(content, nil)
	if kind == linesFrame {
		return frame
	}
	return skippable(kind, frame)
}

// FuzzRead takes its input as a file and, since a checksum would stop most changes to that, as the
// content of each kind of frame.
func FuzzRead(f *testing.F) {
	var packer Packer
	packer.Add(&Request{Conn: Fresh, Due: time.Second, Sent: 2 * time.Second, End: 3 * time.Second, Outcome: OK, Bytes: 7})
	packer.Add(&Request{Conn: Probe, Backend: "192.0.2.1", Outcome: Refused})
	block, start, lines := packer.Block(), frameOf(linesFrame, []byte(headerLine)), []byte(`{"pod":{"name":"a"}}`+"\n"+`{"end":{"at":1}}`+"\n")
	f.Add(block)
	f.Add(lines)
	f.Add(bytes.Join([][]byte{start, frameOf(requestsFrame, block), frameOf(paddingFrame, block), frameOf(linesFrame, lines)}, nil))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, file := range [][][]byte{{input}, {start, frameOf(requestsFrame, input)}, {start, frameOf(linesFrame, input)}} {
			recording, err := Read(bytes.NewReader(bytes.Join(file, nil)))
			if err != nil {
				continue
			}
			yielded := 0
			for range recording.Requests.All() {
				yielded++
			}
			if yielded != recording.Requests.Len() {
				t.Errorf("%d requests of %d", yielded, recording.Requests.Len())
			}
		}
	})
}

func TestASmallFileCannotClaimMuchMemory(t *testing.T) {
	var packer Packer
	for range 200_000 {
		packer.Add(&Request{})
	}
	start := frameOf(linesFrame, []byte(headerLine))
	repeated := func(line string) []byte {
		return frameOf(linesFrame, bytes.Repeat([]byte(line+"\n"), 1+blockSize/len(line)))
	}
	for name, frame := range map[string][]byte{
		"requests":     frameOf(requestsFrame, packer.Block()),
		"a huge block": frameOf(requestsFrame, make([]byte, 2*maxBlock)),
		"events":       repeated(`{"event":{}}`),
		"long texts":   repeated(`{"event":{"text":"` + strings.Repeat("a", 500_000) + `"}}`),
		"containers":   repeated(`{"pod":{"containers":[` + strings.Repeat("{},", 300_000) + `{}]}}`),
	} {
		file := append(bytes.Clone(start), bytes.Repeat(frame, 90)...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(bytes.NewReader(file))
		runtime.ReadMemStats(&after)
		if took := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errInflated) && !errors.Is(err, errBadBlock) || took > 200<<20 {
			t.Errorf("%s: %d bytes took %d MB, and gave %v", name, len(file), took>>20, err)
		}
	}
}

func TestRequestsThatPackTooWellAreStillRead(t *testing.T) {
	const requests = 600_000
	var file bytes.Buffer
	w, err := NewWriter(&file)
	for record := (Record{Header: &header}); err == nil && w.records <= requests; record = (Record{Request: &Request{}}) {
		err = w.Append(record)
	}
	if err := errors.Join(err, w.Flush()); err != nil {
		t.Fatal(err)
	}
	if recording, err := Read(&file); err != nil || recording.Requests.Len() != requests {
		t.Errorf("got %v, or too few requests", err)
	}
}

func TestNoMoreThanMaxRecordsAreWrittenOrRead(t *testing.T) {
	if err := (&Writer{records: MaxRecords}).Append(Record{Request: &Request{}}); !errors.Is(err, ErrFull) {
		t.Errorf("writing gave %v", err)
	}
	if err := (&reader{records: MaxRecords - 1}).count(2); !errors.Is(err, ErrFull) {
		t.Errorf("reading gave %v", err)
	}
}

// A changed byte must never give a whole recording with other content.
func TestDamageShows(t *testing.T) {
	file, err := os.ReadFile("testdata/format-2.lastcall")
	if err != nil {
		t.Fatal(err)
	}
	want, err := Read(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	places := []int{}
	for i := 0; i < len(file); i += 499 {
		places = append(places, i)
	}
	firstBlock := bytes.Index(file, skippable(requestsFrame, nil)[:4])
	for i := range 20 {
		places = append(places, firstBlock+i)
	}
	for _, i := range places {
		damaged := bytes.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		if got, err := Read(bytes.NewReader(damaged)); err == nil && got.End != nil && digest(got) != digest(want) {
			t.Errorf("a change to byte %d went unseen", i)
		}
	}
}
