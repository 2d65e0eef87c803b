package loadgen

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lastcall/loadgen/protocol"
	"lastcall/scenarios"
	"lastcall/timeline"
)

func TestEachPieceGetsOneLastWord(t *testing.T) {
	want := []timeline.MarkKind{timeline.WorkFinished, timeline.WorkPending, timeline.WorkPending, timeline.WorkUnanswered, timeline.WorkUnanswered}
	var handedIn, askedAgain atomic.Int64
	var asked sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, asks := strings.CutPrefix(r.URL.Path, "/jobs/")
		if !asks {
			w.Header().Set("Job", fmt.Sprint(handedIn.Add(1)-1))
			return
		}
		count, _ := asked.LoadOrStore(id, new(atomic.Int64))
		times := count.(*atomic.Int64).Add(1)
		if times == 3 && len(id) == 1 && id < "5" {
			askedAgain.Add(1)
		}
		if status := map[string]int{"2": 404, "3": 401, "4": 503}[id]; status != 0 {
			w.WriteHeader(status)
		} else if id != "1" && times > 1 {
			_, _ = w.Write([]byte("done"))
		}
	}))
	defer server.Close()

	class := get("job", "/", false)
	class.Chain[0].Captures = []scenarios.Capture{{Name: "id", Header: "Job"}}
	class.Asks = []scenarios.Ask{{ID: "id", Request: scenarios.Request{Path: "/jobs/{{id}}", Expect: scenarios.Expect{Contains: "done"}}}}
	var mu sync.Mutex
	keys, words, began := map[string]uint64{}, map[uint64][]timeline.MarkKind{}, time.Now()
	load, err := New(Plan{Classes: []scenarios.Class{class}, Target: protocol.Target{Host: "app"}},
		func() time.Duration { return time.Since(began) }, func(r timeline.Record) {
			mu.Lock()
			defer mu.Unlock()
			if m := r.Mark; m != nil && m.Kind == timeline.WorkBegun && m.Backend == "127.0.0.1" {
				keys[m.ID] = m.Key
			} else if m != nil {
				words[m.Key] = append(words[m.Key], m.Kind)
			}
		})
	if err != nil {
		t.Fatal(err)
	}
	load.SetBackends([]Backend{{Name: "pod", Address: netip.MustParseAddrPort(server.Listener.Addr().String()), Listed: true}})
	load.Start(func(err error) { t.Error(err) })
	for askedAgain.Load() < 4 && time.Since(began) < time.Minute {
		time.Sleep(10 * time.Millisecond)
	}
	load.Stop()
	for id, kind := range want {
		if got := words[keys[fmt.Sprint(id)]]; len(got) != 1 || got[0] != kind {
			t.Errorf("job %d: got %v, want %s", id, got, kind)
		}
	}
}
