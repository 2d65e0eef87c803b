package loadgen

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

func events(open int) scenarios.Class {
	class := get("events", "/", false)
	class.Protocol, class.Stream, class.Open = scenarios.SSE, true, open
	return class
}

func (h *harness) held() (n int) {
	for _, f := range h.Flights() {
		if f.Conn == timeline.KeptAlive && f.Backend == "127.0.0.1" {
			n += f.Count
		}
	}
	return n
}

func TestAsManyStreamsAreHeldAsTheClassSays(t *testing.T) {
	for open, want := range map[int]int{0: heldStreams, 300: 300} {
		h := start(t, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		})), events(open))
		awaitCount(t, "held streams", want, h.held)
		time.Sleep(2 * firstGap)
		h.Stop()
		if got := h.count(func(r timeline.Request) bool { return r.Conn == timeline.KeptAlive }); got != want {
			t.Errorf("open: %d made %d streams", open, got)
		}
	}
}

func TestAServerThatRefusesStreamsGetsNoStorm(t *testing.T) {
	h := start(t, httptest.NewServer(http.NotFoundHandler()), events(5000))
	held := func(r timeline.Request) bool { return r.Conn == timeline.KeptAlive }
	h.await(t, "refused streams", 1, held)
	time.Sleep(time.Second)
	if got := h.count(held); got > 500 {
		t.Errorf("%d streams were tried in a second", got)
	}
}
