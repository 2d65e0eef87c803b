package loadgen

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// harness is a load on one loopback server, dialled directly.
type harness struct {
	*Load
	backend Backend

	mu       sync.Mutex
	requests []timeline.Request
	events   []timeline.Event
}

func get(name, path string, long bool) scenarios.Class {
	return scenarios.Class{
		Name: name, Protocol: scenarios.HTTP1, Long: long, Timeout: 30 * time.Second,
		Chain: []scenarios.Request{{Method: http.MethodGet, Path: path}},
	}
}

func start(t *testing.T, server *httptest.Server, classes ...scenarios.Class) *harness {
	t.Helper()
	return startPlan(t, server, Plan{Classes: classes})
}

func startPlan(t *testing.T, server *httptest.Server, plan Plan) *harness {
	t.Helper()
	h, began := &harness{}, time.Now()
	h.backend = Backend{Name: "pod", Address: netip.MustParseAddrPort(server.Listener.Addr().String()), Listed: true}
	h.backend.StopTiming = StopTiming{Notice: 500 * time.Millisecond, Grace: 30 * time.Second, IsExact: true}
	plan.Target.Host = "app"
	var err error
	h.Load, err = New(plan, func() time.Duration { return time.Since(began) }, func(r timeline.Record) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.Request != nil {
			h.requests = append(h.requests, *r.Request)
		} else if r.Event != nil {
			h.events = append(h.events, *r.Event)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	t.Cleanup(h.Stop)
	h.SetBackends([]Backend{h.backend})
	h.Start(func(err error) { t.Error(err) })
	return h
}

func (h *harness) count(match func(timeline.Request) bool) (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, r := range h.requests {
		if match(r) {
			n++
		}
	}
	return n
}

func (h *harness) await(t *testing.T, what string, n int, match func(timeline.Request) bool) {
	t.Helper()
	awaitCount(t, what, n, func() int { return h.count(match) })
}

func awaitCount(t *testing.T, what string, n int, count func() int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); count() < n; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("only %d of %d %s", count(), n, what)
		}
	}
}

func TestARequestThatIsCutIsNotResent(t *testing.T) {
	var seen, cut atomic.Int64
	h := start(t, httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if !r.Close && seen.Add(1)%4 == 0 {
			cut.Add(1)
			panic(http.ErrAbortHandler)
		}
	})), get("short", "/", false))
	failed := func(r timeline.Request) bool { return r.Outcome == timeline.Closed || r.Outcome == timeline.Reset }
	h.await(t, "cut requests on reused connections", 3, func(r timeline.Request) bool { return r.Reused && failed(r) })
	h.Stop()
	abandoned := h.count(func(r timeline.Request) bool { return r.Outcome == timeline.Abandoned })
	if ours, theirs := h.count(failed), int(cut.Load()); ours > theirs || ours+abandoned < theirs {
		t.Errorf("%d recorded as cut and %d as abandoned, and the server cut %d", ours, abandoned, theirs)
	}
}

func TestLongRequestsGoOnAfterTheRouteDropsABackend(t *testing.T) {
	h := start(t, httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			time.Sleep(200 * time.Millisecond)
		}
	})), get("short", "/", false), get("long", "/slow", true))
	long := func(r timeline.Request) bool { return r.Class == 1 && r.Outcome == timeline.OK }
	h.await(t, "fresh long requests", 3, func(r timeline.Request) bool { return long(r) && r.Conn == timeline.Fresh })
	h.await(t, "kept-alive long requests", 10, func(r timeline.Request) bool { return long(r) && r.Reused })

	h.backend.Listed, h.backend.Stopping = false, true
	h.SetBackends([]Backend{h.backend})
	dropped := h.now()
	h.await(t, "later long requests", 5, func(r timeline.Request) bool { return long(r) && r.Reused && r.Sent > dropped })
	h.await(t, "dials with no backend", 1, func(r timeline.Request) bool { return r.Outcome == timeline.Unreachable && r.Backend == "" })
}

func TestTheServerDoesNotSeeProbes(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the agent runs only on Linux")
	}
	var accepted atomic.Int64
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			accepted.Add(1)
		}
	}
	server.Start()
	h := start(t, server, get("short", "/", false))
	h.Arm()
	h.await(t, "fresh requests", 20, func(r timeline.Request) bool { return r.Conn == timeline.Fresh })
	h.Stop()
	// There are several probes to each request. One gets through if the test is held up for 200 ms.
	if opened := h.count(func(r timeline.Request) bool { return !r.Reused }); int(accepted.Load()) > opened*3/2 {
		t.Errorf("the server accepted %d connections, and requests opened %d", accepted.Load(), opened)
	}
}

func TestAClosedListenerIsTimedAndRefusalsNameIt(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	h := start(t, server, get("short", "/", false))
	h.Arm()
	h.await(t, "served requests", 3, func(r timeline.Request) bool { return r.Outcome == timeline.OK })
	before := h.now()
	_ = server.Listener.(*net.TCPListener).Close()
	h.await(t, "refused probes", 20, func(r timeline.Request) bool {
		return r.Conn == timeline.Probe && r.Outcome == timeline.Refused && r.Backend == "127.0.0.1"
	})
	h.Stop()
	if e := h.events; len(e) != 2 || e[0].Kind != timeline.Listening || e[1].Kind != timeline.ListenerClosed || e[1].At < before {
		t.Errorf("got %+v, and the listener closed after %s", e, before)
	}
}

func TestEachKindOfConnectionGetsEveryTurn(t *testing.T) {
	class := get("targets", "/a", false)
	class.InTurn, class.Chain = true, append(class.Chain, scenarios.Request{Path: "/bb"})
	h := start(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write([]byte(r.URL.Path))
	})), class)
	for _, kind := range []timeline.Conn{timeline.Fresh, timeline.KeptAlive} {
		for link, request := range class.Chain {
			h.await(t, string(kind)+" requests for "+request.Path, 2, func(r timeline.Request) bool {
				return r.Conn == kind && r.Link == link && r.Bytes == int64(len(request.Path)) && r.After == ""
			})
		}
	}
}

func TestASecondLoadLeavesLongRequestsAndEventsToTheFirst(t *testing.T) {
	h := startPlan(t, httptest.NewServer(http.NotFoundHandler()), Plan{Second: true, Classes: []scenarios.Class{get("short", "/", false), get("long", "/", true)}})
	h.await(t, "short requests", 30, func(r timeline.Request) bool { return r.Class == 0 })
	h.Stop()
	if longs := h.count(func(r timeline.Request) bool { return r.Class == 1 }); longs > 0 || len(h.events) > 0 {
		t.Errorf("it made %d long requests and the events %+v", longs, h.events)
	}
}
