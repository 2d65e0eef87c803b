package loadgen

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync"
	"testing"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

func TestPerRequestUsesADroppedBackendForTheLagAndNoLonger(t *testing.T) {
	const lag = time.Second
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	var (
		mu   sync.Mutex
		last = map[timeline.Conn]time.Duration{}
	)
	began := time.Now()
	now := func() time.Duration { return time.Since(began) }
	plan := Plan{Classes: []scenarios.Class{get("short", "/", false)}, Lag: lag, PerRequest: true}
	plan.Target.Host = "app"
	load, err := New(plan, now, func(r timeline.Record) {
		mu.Lock()
		defer mu.Unlock()
		if r.Request != nil && r.Request.Outcome == timeline.OK {
			last[r.Request.Conn] = max(last[r.Request.Conn], r.Request.Sent)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	backend := Backend{Name: "pod", Address: netip.MustParseAddrPort(server.Listener.Addr().String()), Listed: true}
	load.SetBackends([]Backend{backend})
	load.Start(func(err error) { t.Error(err) })
	time.Sleep(lag / 2)
	backend.Listed = false
	load.SetBackends([]Backend{backend})
	dropped := now()
	time.Sleep(3 * lag)
	load.Stop()
	for _, conn := range []timeline.Conn{timeline.Fresh, timeline.KeptAlive} {
		if used := last[conn] - dropped; used <= 0 || used > 2*lag {
			t.Errorf("%s connections were used for %s after the drop", conn, used)
		}
	}
}
