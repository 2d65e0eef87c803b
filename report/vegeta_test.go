package report

import (
	"path/filepath"
	"strings"
	"testing"

	vegeta "github.com/tsenart/vegeta/v12/lib"

	"lastcall/diagnose"
)

// The steps are those of `vegeta report`: find the encoding, and add each result to the metrics.
func TestVegetaCountsAsWeDo(t *testing.T) {
	// Some of the streams are served with status 101, and some are cut after a status of 200.
	for _, name := range []string{"endpoint-removal-race", "teardown-before-drain", "stream-cut", "healthy"} {
		result := recorded(t, name)
		text := filesOf(t, func(dir string) error { return WriteVegeta(filepath.Join(dir, "results"), result) })["results"]
		decode := vegeta.DecoderFor(strings.NewReader(text))
		if decode == nil {
			t.Fatalf("%s: vegeta does not know the encoding", name)
		}
		var metrics vegeta.Metrics
		for r := (vegeta.Result{}); decode(&r) == nil; r = (vegeta.Result{}) {
			metrics.Add(&r)
		}
		metrics.Close()
		want := result.Requests
		if int(metrics.Requests) != want.Sent || metrics.Success != float64(want.OK)/float64(want.Sent) || (len(metrics.Errors) == 0) != (result.Verdict == diagnose.Pass) {
			t.Errorf("%s: vegeta has %d requests, a success of %v and the errors %q, for %+v", name, metrics.Requests, metrics.Success, metrics.Errors, want)
		}
		if first := result.Started.Add(result.Attempts[0].Due); !metrics.Earliest.Equal(first) || metrics.Latencies.P50 <= 0 {
			t.Errorf("%s: vegeta starts at %v with a median of %v, want %v", name, metrics.Earliest, metrics.Latencies.P50, first)
		}
	}
}
