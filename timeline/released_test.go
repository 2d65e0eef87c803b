package timeline

import (
	"fmt"
	"testing"
)

// digest gives how many records there are of each type, and sums over the requests.
func digest(r *Recording) string {
	var (
		sum                    Measures
		status, reused, failed int
	)
	for request := range r.Requests.All() {
		sum = Measures{sum.Due + request.Due, sum.Sent + request.Sent, sum.End + request.End, sum.Bytes + request.Bytes}
		if status += request.Status; request.Reused {
			reused++
		}
		if request.Outcome != OK {
			failed++
		}
	}
	return fmt.Sprintf("%s: %d pods, %d events, %d probes, %d samples, %d marks, %d steps, %d requests %d, status %d, %d reused, %d failed, end %d",
		r.Header.Scenario, len(r.Pods), len(r.Events), len(r.Probes), len(r.Samples), len(r.Marks), len(r.Steps),
		r.Requests.Len(), sum, status, reused, failed, r.End.At)
}

// Each file is from a real run, and every later version must open it whole: never write one again.
// The figures were worked out with another decoder.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	want := map[int]string{
		1: "work-awaited: 4 pods, 56 events, 288 probes, 56 samples, 601 marks, 1 steps, " +
			"1406 requests {48574757957662 48578724860800 48595598028098 6878}, status 281466, 753 reused, 0 failed, end 49584748255",
		2: "app: 6 pods, 66 events, 445 probes, 57 samples, 0 marks, 1 steps, " +
			"2159 requests {28926753659000 28946177534000 29507409477000 6536}, status 417600, 1038 reused, 71 failed, end 20946131772",
		3: "db-drains: 4 pods, 54 events, 217 probes, 39 samples, 0 marks, 1 steps, " +
			"998 requests {11311146255000 11312223730000 11390438701000 2994}, status 199600, 454 reused, 0 failed, end 16312204772",
	}
	for format := 1; format <= Format; format++ {
		recording, err := ReadFile(fmt.Sprintf("testdata/format-%d.lastcall", format))
		if err != nil {
			t.Fatal(err)
		}
		if got := digest(recording); got != want[format] || recording.Header.Format != format {
			t.Errorf("format %d: got %s\nwant %s", format, got, want[format])
		}
		if format == 3 && (len(recording.DrainControls) != 4 || len(recording.Capacities) != 1) {
			t.Errorf("format 3: got %d drain controls and %d capacities", len(recording.DrainControls), len(recording.Capacities))
		}
	}
}
