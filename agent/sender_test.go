package agent

import (
	"encoding/gob"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lastcall/loadgen"
	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/timeline"
)

// startLoad aims a sender at a new server, and counts the requests that reach it.
func startLoad(t *testing.T, link *Link, offset time.Duration) *atomic.Int64 {
	var received atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { received.Add(1) }))
	t.Cleanup(server.Close)
	plan := loadgen.Plan{Target: protocol.Target{Host: "orders"}, Classes: []scenarios.Class{{
		Name: "short", Protocol: scenarios.HTTP1, Timeout: time.Minute, Chain: []scenarios.Request{{Method: "GET", Path: "/"}},
	}}}
	backend := loadgen.Backend{Name: "orders-0", Address: netip.MustParseAddrPort(server.Listener.Addr().String()), Listed: true}
	send(t, link,
		Command{Start: &Start{Plan: plan, Offset: offset, Token: "token"}},
		Command{Backends: &Backends{List: []loadgen.Backend{backend}}},
		Command{Go: true})
	return &received
}

func TestASenderReportsEveryRequestOnceOverALinkThatKeepsBreaking(t *testing.T) {
	const offset = time.Hour
	p, sizes := startPod(t, Sender, true), rand.New(rand.NewPCG(1, 2))
	p.cutAfter = func() int64 {
		if p.attaches > 4 { // so that a backlog of whole frames gets through in the end
			return 1 << 30
		}
		return 4000 + sizes.Int64N(4000)
	}
	link := p.connect(t.Context(), t)
	received := startLoad(t, link, offset)

	var ok, others int64
	served := map[timeline.Conn]bool{}
	var stopped, done bool
	for report := range link.Reports {
		if report.Problem != "" {
			t.Fatal(report.Problem)
		}
		for _, r := range report.Requests {
			if r.Outcome != timeline.OK {
				others++
			} else if ok, served[r.Conn] = ok+1, true; r.Backend != "127.0.0.1" || r.Status != http.StatusOK || r.Sent < offset {
				t.Errorf("a served request reads %+v", r)
			}
		}
		p.mu.Lock()
		enough := p.attaches > 4 && served[timeline.Fresh] && served[timeline.KeptAlive]
		p.mu.Unlock()
		if enough && !stopped {
			stopped = true
			send(t, link, Command{Stop: true})
		}
		if done = report.Done; done {
			break
		}
	}
	if n := received.Load(); !done || n < ok || n > ok+others {
		t.Errorf("Done %t (%v), with %d served and %d other records of the server's %d requests", done, link.Err(), ok, others, n)
	}
}

func TestASenderGoesOnWhileItsLinkIsDown(t *testing.T) {
	p := startPod(t, Sender, true)
	link := p.connect(t.Context(), t)
	received := startLoad(t, link, 0)
	await := func(n int64) {
		for giveUp := time.Now().Add(shortPatience); received.Load() < n; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(giveUp) {
				t.Fatalf("the server has had %d requests, not %d", received.Load(), n)
			}
		}
	}
	await(1)
	p.setDown(true)
	await(received.Load() + 20)
}

func TestASenderEndsWithItsInput(t *testing.T) {
	p := startPod(t, Sender, true)
	link := p.connect(t.Context(), t)
	startLoad(t, link, 0)
	if report := <-link.Reports; report.At == 0 {
		t.Fatalf("got %+v, want a regular report", report)
	}
	p.stdin.Close()
	for report := range link.Reports {
		if report.Done {
			t.Error("a load that was never told to stop reported Done")
		}
	}
	if <-p.ended; p.served != nil {
		t.Error(p.served)
	}
}

func TestASenderStopsOnceTooMuchWaitsForTheLink(t *testing.T) {
	full := newWire(t.Context())
	_, _ = full.Write(make([]byte, maxBacklog))
	said, reports := io.Pipe()
	defer said.Close()
	s, err := newSender(time.Now(), &replier{wire: full, encoder: gob.NewEncoder(reports)})
	if err != nil {
		t.Fatal(err)
	}
	s.obey(Command{Start: &Start{}})
	var report Report
	if err := gob.NewDecoder(said).Decode(&report); err != nil || !report.Done || !strings.Contains(report.Problem, "128 MiB") {
		t.Errorf("got %+v, %v", report, err)
	}
	said.Close()
	s.close()
}
