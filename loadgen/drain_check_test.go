package loadgen

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/netutil"

	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/timeline"
)

func respondOK(w http.ResponseWriter, _ *http.Request) {
	_, _ = w.Write([]byte("ok"))
}

// startDrainCheck returns once the controls are done.
func startDrainCheck(t *testing.T, server *httptest.Server, plan DrainPlan, classes ...scenarios.Class) *harness {
	plan.Target = protocol.Target{Host: "app"}
	h := startPlan(t, server, Plan{Classes: classes, Drain: &plan})
	<-h.drainChecker.controlsDone
	h.Arm()
	return h
}

// deleteBackend tells the load of a deletion, and returns when the stop signal is due.
func (h *harness) deleteBackend() {
	h.backend.Listed, h.backend.Stopping = false, true
	h.SetBackends([]Backend{h.backend})
	time.Sleep(h.backend.Notice)
}

func TestAPartialRequestIsInFlightAtTheStop(t *testing.T) {
	for name, c := range map[string]struct {
		stop      func(*http.Server)
		isDrained bool
	}{
		"graceful": {func(s *http.Server) { _ = s.Shutdown(context.Background()) }, true},
		"abrupt":   {func(s *http.Server) { _ = s.Close() }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(http.HandlerFunc(respondOK))
			h := startDrainCheck(t, server, DrainPlan{}, get("short", "/", false))
			h.deleteBackend()
			stoppedAt := h.now()
			c.stop(server.Config)
			h.await(t, "partial bodies across the stop", 1, func(r timeline.Request) bool {
				return r.Method == timeline.PartialBody && r.Sent < stoppedAt && r.End > stoppedAt &&
					r.Released == c.isDrained && (r.Outcome == timeline.OK) == c.isDrained
			})
		})
	}
}

func TestTheDrainCheckPrefersASafeMethod(t *testing.T) {
	var partialMethods sync.Map
	post := get("order", "/orders", false)
	post.Chain[0].Method = http.MethodPost
	startDrainCheck(t, httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 0 {
			partialMethods.Store(r.Method, true)
		}
	})), DrainPlan{}, post, get("short", "/", false))
	_, hasGet := partialMethods.Load(http.MethodGet)
	if _, hasPost := partialMethods.Load(http.MethodPost); hasPost || !hasGet {
		t.Errorf("a partial body was sent with POST: %t, and with GET: %t", hasPost, hasGet)
	}
}

func TestAMethodThatFailsItsControlIsNotUsed(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(respondOK))
	server.Config.ReadHeaderTimeout = 300 * time.Millisecond
	server.Start()
	h := startDrainCheck(t, server, DrainPlan{}, get("short", "/", false))
	h.deleteBackend()
	h.await(t, "partial bodies", 1, func(r timeline.Request) bool { return r.Method == timeline.PartialBody })
	if count := h.count(func(r timeline.Request) bool { return r.Method == timeline.PartialHeader }); count > 0 {
		t.Errorf("%d partial headers were sent", count)
	}
}

func TestRealUsersRuleOutMethodsThatBlockWorkers(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(respondOK))
	server.Listener = netutil.LimitListener(server.Listener, 2)
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	h := startDrainCheck(t, server, DrainPlan{HasRealUsers: true}, get("short", "/", false))
	for _, method := range DrainMethods {
		if h.drainChecker.controls.failures[method] == "" {
			t.Errorf("%s is usable on a server with two workers", method)
		}
	}
}

func TestAnUnannouncedCloseLosesANonIdempotentRequest(t *testing.T) {
	for method, expected := range map[string]int{http.MethodPost: 1, http.MethodGet: 0} {
		t.Run(method, func(t *testing.T) {
			server, class := httptest.NewServer(http.HandlerFunc(respondOK)), get("short", "/", false)
			class.Chain[0].Method = method
			h := start(t, server, class)
			h.await(t, "reused connections", 3, func(r timeline.Request) bool { return r.Reused })
			h.Arm()
			h.deleteBackend()
			_ = server.Config.Close()
			closedAt := h.now()
			h.await(t, "later requests", 20, func(r timeline.Request) bool { return r.Sent > closedAt && r.Conn == timeline.KeptAlive })
			// The close can also meet a request by chance, which leaves no connection to provoke it on.
			lost := h.count(func(r timeline.Request) bool { return r.Reused && r.Outcome != timeline.OK })
			if provoked := h.count(func(r timeline.Request) bool { return r.Method == timeline.IdleClose }); provoked > expected || lost < expected {
				t.Errorf("%d requests were provoked and %d lost, expected %d", provoked, lost, expected)
			}
		})
	}
}
