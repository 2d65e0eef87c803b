package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"lastcall/diagnose"
)

// A sample's labels are names and values in turn. One that was not measured has no value, and is left out.
type sample struct {
	value  *float64
	labels []string
}

var gauges = []struct {
	name, help string
	samples    func(Run) []sample
}{
	{"success", "1 if the scenario passed, or failed as it was expected to.", func(r Run) []sample {
		return []sample{{value: oneIf(r.Outcome() == diagnose.Pass)}}
	}},
	{"verdict", "1 for the run's verdict, and 0 for the others.", func(r Run) (all []sample) {
		for _, verdict := range verdicts {
			all = append(all, sample{oneIf(r.Verdict == verdict), []string{"verdict", string(verdict)}})
		}
		return all
	}},
	{"requests", "Requests, by what became of them.", func(r Run) []sample {
		by := func(fate diagnose.Fate, n int) sample {
			return sample{ifSent(r.Result, n), []string{"result", string(fate)}}
		}
		return []sample{by(diagnose.Served, r.Requests.OK), by(diagnose.Lost, r.Requests.Lost), by(diagnose.Retryable, r.Requests.Retryable)}
	}},
	{"finding_requests", "Requests that each finding explains.", func(r Run) (all []sample) {
		for _, f := range r.Findings {
			all = append(all, sample{new(float64(f.Requests)), []string{"cause", f.Cause, "severity", string(f.Severity)}})
		}
		return all
	}},
	{"latency_p99_seconds", "The 99th percentile of each class's latency.", func(r Run) (all []sample) {
		for _, class := range r.Classes {
			all = append(all, inSeconds(class.P99Ms, "class", class.Name)...)
		}
		return all
	}},
	{"disruption_seconds", "From the triggers until the rollouts were complete.", func(r Run) []sample { return inSeconds(r.Timings.DisruptionMs) }},
	{"shutdown_margin_seconds", "The least time that a pod had left before SIGKILL.", func(r Run) []sample { return inSeconds(leastMargin(r.Result)) }},
	{"routing_lag_seconds", "The longest that new connections reached a deleted pod.", func(r Run) []sample { return inSeconds(longestRoutingLag(r.Result)) }},
	{"survivable_lag_seconds", "The longest that a load balancer could take to drop a pod.", func(r Run) []sample { return inSeconds(r.SurvivableLagMs) }},
	{"start_time_seconds", "When the run began, in Unix time.", func(r Run) []sample {
		if r.Started.IsZero() {
			return nil
		}
		return []sample{{value: new(float64(r.Started.Unix()))}}
	}},
}

func oneIf(holds bool) *float64 {
	if holds {
		return new(1.0)
	}
	return new(0.0)
}

func inSeconds(ms *float64, labels ...string) []sample {
	if ms == nil {
		return nil
	}
	return []sample{{new(math.Round(*ms*1000) / 1e6), labels}}
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// writeMetrics writes Prometheus's text format, with no timestamps, which its collectors refuse.
func writeMetrics(w io.Writer, runs Suite) error {
	var b strings.Builder
	for _, gauge := range gauges {
		fmt.Fprintf(&b, "# HELP lastcall_%[1]s %[2]s\n# TYPE lastcall_%[1]s gauge\n", gauge.name, gauge.help)
		for _, run := range runs {
			for _, s := range gauge.samples(run) {
				if s.value == nil {
					continue
				}
				var pairs []string
				for pair := range slices.Chunk(append([]string{"scenario", subject(run.Result)}, s.labels...), 2) {
					pairs = append(pairs, pair[0]+`="`+labelEscapes.Replace(Plain(pair[1]))+`"`)
				}
				fmt.Fprintf(&b, "lastcall_%s{%s} %s\n", gauge.name, strings.Join(pairs, ","), strconv.FormatFloat(*s.value, 'f', -1, 64))
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
