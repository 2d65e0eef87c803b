package agent

import (
	"strings"
	"testing"
	"time"

	"lastcall/loadgen"
	"lastcall/scenarios"
	"lastcall/timeline"
)

func TestADeletionHeardOfLateIsRecordedOnce(t *testing.T) {
	var said []string
	n := newNews(loadgen.Plan{Classes: []scenarios.Class{{Long: true}}}, func() time.Duration { return time.Minute })
	tell := func(ago time.Duration, list ...loadgen.Backend) {
		n.check(Backends{List: list, At: time.Minute - ago}, func(r timeline.Record) { said = append(said, r.Event.Text) })
	}
	a, b := loadgen.Backend{Name: "a", Stopping: true}, loadgen.Backend{Name: "b", Stopping: true}
	tell(time.Millisecond, a)
	tell(5*time.Second, a, b, loadgen.Backend{Name: "c"})
	tell(4*time.Second, a, b)
	if len(said) != 1 || !strings.Contains(said[0], "5 s late that pod b") {
		t.Errorf("got %q", said)
	}
}
