package timeline

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

var header = Header{Format: Format, Version: "v1.0.0", Scenario: "orders", Started: time.Date(2027, 1, 2, 3, 4, 5, 6, time.UTC)}

var anyRecord = rapid.OneOf(
	rapid.Map(rapid.Make[Setup](), func(v Setup) Record { return Record{Setup: &v} }),
	rapid.Map(rapid.Make[Pod](), func(v Pod) Record { return Record{Pod: &v} }),
	rapid.Map(rapid.Make[Event](), func(v Event) Record { return Record{Event: &v} }),
	rapid.Map(anyRequest, func(v Request) Record { return Record{Request: &v} }),
	rapid.Map(rapid.Make[Probes](), func(v Probes) Record { return Record{Probes: &v} }),
	rapid.Map(rapid.Make[Sample](), func(v Sample) Record { return Record{Sample: &v} }),
	rapid.Map(rapid.Make[Step](), func(v Step) Record { return Record{Step: &v} }),
)

var byContent = cmp.Options{cmpopts.EquateEmpty(), cmp.Transformer("All", func(r Requests) []Request { return slices.Collect(r.All()) })}

// sample is a whole recording and its file.
type sample struct {
	records []Record
	file    []byte
	// flushed gives the number of records written by each length that the file had.
	flushed map[int]int
}

func drawSample(t *rapid.T, most int) sample {
	end := rapid.Make[End]().Draw(t, "end")
	s := sample{flushed: map[int]int{}}
	s.records = slices.Concat([]Record{{Header: &header}}, rapid.SliceOfN(anyRecord, 0, most).Draw(t, "records"), []Record{{End: &end}})
	var file bytes.Buffer
	w, err := NewWriter(&file)
	for i := 0; i < len(s.records) && err == nil; i++ {
		if err = w.Append(s.records[i]); err == nil && (i == 0 || i == len(s.records)-1 || rapid.Bool().Draw(t, "flush")) {
			err = w.Flush()
			s.flushed[file.Len()] = i + 1
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	s.file = file.Bytes()
	return s
}

func recordingOf(records []Record) *Recording {
	recording := &Recording{}
	for _, record := range records {
		recording.Add(record)
	}
	return recording
}

func packed(t *testing.T, lines string) *bytes.Reader {
	packer, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.NewReader(packer.EncodeAll([]byte(lines), nil))
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t, 20)
		got, err := Read(bytes.NewReader(s.file))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(recordingOf(s.records), got, byContent); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestACutFileGivesAPrefixAndNoEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawSample(t, 6)
		// Frames' edges hold the magic number, the sizes and the checksum, so each byte there is tried.
		cuts := rapid.SliceOfN(rapid.IntRange(0, len(s.file)-1), 5, 5).Draw(t, "cuts")
		for edge := range s.flushed {
			for cut := edge - 5; cut < min(edge+12, len(s.file)); cut++ {
				cuts = append(cuts, cut)
			}
		}
		slices.Sort(cuts)
		for _, cut := range cuts {
			s.checkCut(t, cut)
		}
	})
}

func (s sample) checkCut(t *rapid.T, cut int) {
	whole := 0
	for length, records := range s.flushed {
		if length <= cut {
			whole = max(whole, records)
		}
	}
	got, err := Read(bytes.NewReader(s.file[:cut]))
	if err != nil {
		if whole > 0 {
			t.Fatalf("cut at %d, after %d whole records: %v", cut, whole, err)
		}
		return
	}
	// A block's requests are written before its other records, and the End is in the last block.
	want := recordingOf(s.records[:whole])
	for n := whole; n < len(s.records); n++ {
		if want.Requests = recordingOf(s.records[:n]).Requests; cmp.Equal(want, got, byContent) {
			return
		}
	}
	t.Fatalf("cut at %d of %d: not a prefix of at least %d records and no End: %+v", cut, len(s.file), whole, got)
}

func TestGarbageIsNotARecording(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		garbage := rapid.SliceOf(rapid.Byte()).Draw(r, "garbage")
		magic := []byte{0x28, 0xb5, 0x2f, 0xfd}
		for _, in := range []*bytes.Reader{bytes.NewReader(garbage), bytes.NewReader(append(magic, garbage...)), packed(t, string(garbage)+"\n")} {
			if _, err := Read(in); err == nil || err.Error() != "not a lastcall recording" {
				r.Fatalf("got %v", err)
			}
		}
	})
}

func TestAnUnreadableRecordingSaysWhy(t *testing.T) {
	for lines, want := range map[string]string{
		fmt.Sprintf(`{"header":{"format":%d,"version":"v9.0.0"}}`, Format+1): "use lastcall v9.0.0 or later",
		`{"header":{"format":1}}` + "\n{}\nnot JSON":                         "damaged at record 3",
		`{"header":{"format":1}}` + "\n" + strings.Repeat(" ", maxLine+1):    "damaged at record 2",
		`{"end":{"at":1}}`: "not a lastcall recording",
	} {
		if _, err := Read(packed(t, lines+"\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The text is fixed, since every later version must read format 1.
func TestFormat1StaysReadable(t *testing.T) {
	got, err := Read(packed(t, `{"header":{"format":1,"version":"v1.0.0","scenario":"orders","started":"2027-01-02T03:04:05.000000006Z"}}
{"setup":{"workload":"deployment/orders","replicas":2,"classes":[{"name":"short","links":[{"label":"GET /"}]}],"healthy":1}}
{"pod":{"name":"a","grace":30}}
{"pod":{"name":"a","ip":"192.0.2.1","grace":30}}
{"step":{"index":0,"kind":"restart","start":2}}
{"event":{"at":3,"kind":"exit","source":"pod watch","pod":"a","value":137,"unknownField":1}}
{"request":{"conn":"fresh","backend":"192.0.2.1","due":4,"sent":5,"end":6,"outcome":"refused"}}
{"probes":{"backend":"192.0.2.1","first":1,"last":2,"count":3}}
{"sample":{"from":1,"to":2,"busy":0.5,"late":3}}
{"unknownRecord":{}}
{"step":{"index":0,"kind":"restart","start":2,"end":7}}
{"end":{"at":8}}
`))
	if err != nil {
		t.Fatal(err)
	}
	want := &Recording{
		Header:   Header{Format: 1, Version: "v1.0.0", Scenario: "orders", Started: header.Started},
		Setup:    Setup{Workload: "deployment/orders", Replicas: 2, Classes: []Class{{Name: "short", Links: []Link{{Label: "GET /"}}}}, Healthy: 1},
		Pods:     []Pod{{Name: "a", IP: "192.0.2.1", Grace: 30}},
		Steps:    []Step{{Kind: "restart", Start: 2, End: 7}},
		Events:   []Event{{At: 3, Kind: Exit, Source: FromPods, Pod: "a", Value: 137}},
		Requests: RequestsOf(Request{Conn: Fresh, Backend: "192.0.2.1", Due: 4, Sent: 5, End: 6, Outcome: Refused}),
		Probes:   []Probes{{Backend: "192.0.2.1", First: 1, Last: 2, Count: 3}},
		Samples:  []Sample{{From: 1, To: 2, Busy: 0.5, Late: 3}},
		End:      &End{At: 8},
	}
	if diff := cmp.Diff(want, got, byContent); diff != "" {
		t.Error(diff)
	}
}
