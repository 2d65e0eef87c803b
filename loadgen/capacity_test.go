package loadgen

import (
	"math"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestEstimateMaxRate(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		durations []time.Duration
		expected  float64
	}{
		"no queueing":               {[]time.Duration{100 * ms, 105 * ms, 110 * ms, 120 * ms}, 0},
		"one worker":                {[]time.Duration{100 * ms, 200 * ms, 300 * ms, 400 * ms}, 10},
		"three workers":             {[]time.Duration{100 * ms, 100 * ms, 100 * ms, 200 * ms}, 30},
		"threads that share a core": {[]time.Duration{400 * ms, 400 * ms, 400 * ms, 400 * ms}, 10},
	} {
		if maxRate := estimateMaxRate(c.durations, 100*ms); math.Abs(maxRate-c.expected) > 0.01 {
			t.Errorf("%s: got %g, expected %g", name, maxRate, c.expected)
		}
	}
}

// serveWithWorkers starts a server that works on at most workerCount requests at once.
func serveWithWorkers(workerCount int, latency time.Duration) *httptest.Server {
	workers := make(chan struct{}, workerCount)
	return httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		workers <- struct{}{}
		time.Sleep(latency)
		<-workers
	}))
}

func TestTheDefaultRateStaysUnderTheCapacity(t *testing.T) {
	const capacity = 10 // two workers, 200 ms
	h := start(t, serveWithWorkers(2, 200*time.Millisecond), get("short", "/", false))
	<-h.measured
	if measured := h.classes[0].capacity; measured.MaxRate == 0 || measured.MaxRate > capacity || measured.Rate > capacity/2 {
		t.Errorf("got %+v for a capacity of %d requests per second", measured, capacity)
	}
}

func TestAGivenRateIsKept(t *testing.T) {
	class := get("short", "/", false)
	class.Rate = 9
	h := start(t, serveWithWorkers(2, 200*time.Millisecond), class)
	<-h.measured
	if measured := h.classes[0].capacity; measured.Rate != class.Rate || measured.MaxRate == 0 {
		t.Errorf("got %+v for a rate of %g", measured, class.Rate)
	}
}
