package importer

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	vegeta "github.com/tsenart/vegeta/v12/lib"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

var (
	zero     = time.Date(2026, 5, 9, 12, 0, 0, 0, time.UTC)
	encoders = []func(io.Writer) vegeta.Encoder{vegeta.NewEncoder, vegeta.NewJSONEncoder, vegeta.NewCSVEncoder}
)

func read(format scenarios.ResultFormat, text string, good ...int) (all []timeline.Request, err error) {
	err = Read(strings.NewReader(text), Options{format, zero, good}, func(r timeline.Request) { all = append(all, r) })
	return all, err
}

func encode(encoder func(io.Writer) vegeta.Encoder, results ...vegeta.Result) string {
	var out bytes.Buffer
	write := encoder(&out)
	for _, r := range results {
		if err := write(&r); err != nil {
			panic(err)
		}
	}
	return out.String()
}

func wantRequests(t *testing.T, all []timeline.Request, err error, want ...string) {
	t.Helper()
	var got []string
	for _, r := range all {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %t %s", r.Outcome, r.Connected, r.Detail)))
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v; -want +got:\n%s", err, diff)
	}
}

func misbehave(w http.ResponseWriter, r *http.Request) {
	switch how := strings.Split(r.URL.Path, "/")[1]; how {
	case "ok":
	case "missing":
		http.Error(w, "hunter2", http.StatusNotFound)
	case "hang":
		<-r.Context().Done()
	default:
		conn, _, _ := w.(http.Hijacker).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, map[string]string{
			"cut": "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nab", "garble": "timeout-hunter2\r\n\r\n",
		}[how])
		if how == "reset" {
			_ = conn.(*net.TCPConn).SetLinger(0)
		}
	}
}

func TestWhatVegetaMakesOfRealFailures(t *testing.T) {
	server, gone := httptest.NewServer(http.HandlerFunc(misbehave)), httptest.NewServer(nil)
	defer server.Close()
	gone.Close()
	var results []vegeta.Result
	for _, url := range []string{"/ok", "/missing/hunter2?key=hunter2", "/hang", "/close/timeout", "/cut", "/garble", "/reset", gone.URL} {
		if url[0] == '/' {
			url = server.URL + url
		}
		attacker := vegeta.NewAttacker(vegeta.Timeout(map[bool]time.Duration{true: 200 * time.Millisecond}[strings.HasSuffix(url, "hang")]))
		attack := attacker.Attack(vegeta.NewStaticTargeter(vegeta.Target{Method: "GET", URL: url}), once{}, 0, "")
		for r := range attack {
			r.Timestamp = zero
			results = append(results, *r)
		}
	}
	for _, encoder := range encoders {
		all, err := read(scenarios.Vegeta, encode(encoder, results...))
		wantRequests(t, all, err, "ok true", "bad-status true status 404 on GET /missing/*", "timeout true timed out on GET /hang",
			"closed true closed before the answer began on GET /close/timeout", "truncated true closed before the answer was whole on GET /cut",
			"garbled true an error that lastcall does not know on GET /garble", "reset true connection reset by peer on GET /reset",
			"refused false connection refused on GET /")
	}
	all, err := read(scenarios.Vegeta, encode(vegeta.NewEncoder, results[:2]...), http.StatusNotFound)
	wantRequests(t, all, err, "bad-status true status 200 on GET /ok", "ok true")
}

type once struct{ vegeta.Pacer }

func (once) Pace(_ time.Duration, hits uint64) (time.Duration, bool) { return 0, hits > 0 }

func k6Point(tags string) string {
	return `{"metric":"http_req_duration","type":"Point","data":{"time":"2026-05-09T14:00:02.5+02:00","value":459.5,"tags":{` + tags + "}}}\n"
}

// k6Sample is written from k6's documentation of its JSON output and its error codes.
var k6Sample = `{"type":"Metric","data":{"type":"trend","contains":"time","thresholds":["avg<1000"],"submetrics":null},"metric":"http_req_duration"}
{"type":"Point","data":{"time":"2026-05-09T14:00:01+02:00","value":5,"tags":null},"metric":"vus"}
{"type":"Point","data":{"time":"2026-05-09T14:00:01+02:00","value":1,"tags":{"check":"http_req_duration"}},"metric":"checks"}
` + k6Point(`"status":"200"`) +
	k6Point(`"status":"404","error_code":"1404","expected_response":"true"`) +
	k6Point(`"status":"503","error_code":"1503","expected_response":"false","method":"PUT","url":"http://u:hunter2@orders/v1/orders/17?k=hunter2"`) +
	k6Point(`"status":"0","error_code":"1212","error":"dial: connection refused"`) +
	k6Point(`"status":"0","error_code":"1050","error":"request timeout"`) +
	k6Point(`"status":"0","error_code":"1101"`) +
	k6Point(`"status":"0","error_code":"1633"`) +
	k6Point(`"status":"200","error_code":"1000","error":"unexpected EOF","expected_response":"true"`) +
	k6Point(`"status":"0","error_code":"1000","error":"context canceled"`)

func TestK6(t *testing.T) {
	all, err := read(scenarios.K6, k6Sample)
	wantRequests(t, all, err, "ok true", "ok true", "bad-status true status 503 on PUT /v1/orders/*", "refused false connection refused",
		"timeout true timed out", "unsent false the load tool could not look up the host", "reset true the HTTP/2 stream was ended",
		"truncated true closed before the answer was whole", "abandoned true the load tool gave it up")
	if r := all[0]; r.Sent != 2040500*time.Microsecond || r.End != 2500*time.Millisecond || r.Due != r.Sent {
		t.Errorf("got %+v", r)
	}
}

func TestResultsThatCannotBeTrusted(t *testing.T) {
	one := vegeta.Result{Timestamp: zero, Code: 200}
	for _, c := range []struct {
		format     scenarios.ResultFormat
		text, want string
	}{
		{scenarios.K6, encode(vegeta.NewJSONEncoder, one), "names no metric"},
		{scenarios.K6, "hunter2\n", "not in k6's format"},
		{scenarios.K6, "\x1f\x8b", "gzipped"},
		{scenarios.K6, k6Point(""), "system tags"},
		{scenarios.K6, strings.TrimSpace(k6Sample), "entry 12 of the results cannot be read: it is cut short"},
		{scenarios.K6, strings.Repeat(" ", maxResult+1<<20), "larger than 16 MiB"},
		{scenarios.Vegeta, k6Sample, "no timestamp"},
		{scenarios.Vegeta, `{"code": "hunter2"}` + "\n", "not in vegeta's format"},
		{scenarios.Vegeta, encode(vegeta.NewEncoder, vegeta.Result{Timestamp: zero.Add(-time.Hour)}), "no time within this run"},
		{scenarios.Vegeta, encode(vegeta.NewEncoder, vegeta.Result{Timestamp: zero, Body: make([]byte, 2*maxResult)}), "-max-body=0"},
	} {
		if _, err := read(c.format, c.text); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAResultThatIsCutIsNeverTakenForTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		encoder := encoders[rapid.IntRange(0, len(encoders)-1).Draw(t, "encoder")]
		results := make([]vegeta.Result, rapid.IntRange(2, 4).Draw(t, "results"))
		for i := range results {
			results[i] = vegeta.Result{Timestamp: zero.Add(time.Duration(i)), Code: 200, Body: rapid.SliceOf(rapid.Byte()).Draw(t, "body")}
		}
		whole, before := encode(encoder, results...), encode(encoder, results[:len(results)-1]...)
		all, err := read(scenarios.Vegeta, whole[:rapid.IntRange(len(before)+1, len(whole)-1).Draw(t, "cut")])
		if err == nil || len(all) != len(results)-1 {
			t.Fatalf("got %d of %d results, and %v", len(all), len(results), err)
		}
	})
}

func fuzzFormat(f *testing.F, format scenarios.ResultFormat) {
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := read(format, text)
		for _, r := range all {
			served := r.Outcome == timeline.OK
			if r.Sent < 0 || r.End < r.Sent || r.Outcome == "" || served != (r.Detail == "") || served && r.Status == 0 ||
				r.Bytes < 0 || len(r.Detail) > 500 || strings.ContainsAny(r.Detail, "?<\"\x1b\n") {
				t.Fatalf("got %+v", r)
			}
		}
	})
}

func FuzzVegeta(f *testing.F) {
	for _, encoder := range encoders {
		f.Add(encode(encoder, vegeta.Result{Timestamp: zero, Code: 200, Body: []byte("ok"), Headers: http.Header{"A": {"b"}}},
			vegeta.Result{Timestamp: zero, Latency: time.Second, Method: "GET", URL: "http://a/b?c", Error: `Get "http://a/b?c": EOF`}))
	}
	fuzzFormat(f, scenarios.Vegeta)
}

func FuzzK6(f *testing.F) {
	for line := range strings.Lines(k6Sample) {
		f.Add(line)
	}
	fuzzFormat(f, scenarios.K6)
}
