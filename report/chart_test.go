package report

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lastcall/diagnose"
	"lastcall/timeline"
)

func sum(s series[int]) (total int) {
	for _, n := range s.Values {
		total += n
	}
	return total
}

func TestTheChartAgreesWithTheResult(t *testing.T) {
	for _, name := range []string{"endpoint-removal-race", "capacity-gap", "idle-close-get", "healthy"} {
		result := recorded(t, name)
		c, want := newChart(result), result.Requests
		var served, lost int
		for _, l := range c.Lanes {
			served, lost = served+sum(l.Density), lost+l.Lost
		}
		failed := want.Lost + want.Retryable
		got := []int{sum(c.Traffic.Sent), sum(c.Traffic.Failed), len(c.Failures), served, lost}
		if want := []int{want.Sent, failed, failed, want.OK, want.Lost}; !slices.Equal(got, want) {
			t.Errorf("%s: sent, failed, kept, served and lost are %v, want %v", name, got, want)
		}
	}
}

func TestRegistryEntriesAreMarkedAndCounted(t *testing.T) {
	result := diagnose.Judge(lossyRun("orders"))
	if c := newChart(result); len(c.Listings) > 0 {
		t.Errorf("a run with no lists has %v", c.Listings)
	}
	for i, kind := range []timeline.Kind{timeline.Registered, timeline.Registered, timeline.Deregistered, "not-yet-invented"} {
		result.Events = append(result.Events, timeline.Event{At: time.Duration(i+1) * time.Second, Kind: kind, Pod: "orders"})
	}
	c := newChart(result)
	if diff := cmp.Diff([]listing{{"Registry entries", [][2]float64{{1000, 1}, {2000, 1}, {3000, 0}}}}, c.Listings); diff != "" {
		t.Error(diff)
	}
	for _, shape := range []string{"registry-added", "registry-removed", "event", "restart", "listener", "exit"} {
		if !c.Drawn()[shape] {
			t.Errorf("no %s mark in %+v", shape, c.Lanes[0].Marks)
		}
	}
}

func TestAFloodOfFailuresHidesNoRareOne(t *testing.T) {
	attempts := make([]attempt, 1000)
	for i := range attempts {
		attempts[i] = attempt{Form: &diagnose.Form{Request: &timeline.Request{}, Fate: diagnose.Lost, Cause: "common"}}
		attempts[i].End = time.Duration(i)
	}
	attempts[501].Cause, attempts[502].Pod = "rare", "other"
	kept := keptFailures(attempts, 10)
	for _, i := range []int{0, 501, 502, 999} {
		if len(kept) != 10 || !slices.Contains(kept, attempts[i]) {
			t.Errorf("attempt %d is not among the %d kept", i, len(kept))
		}
	}
}

func TestAHugeRunMakesASmallPage(t *testing.T) {
	var page bytes.Buffer
	if err := writeHTML(&page, Run{Result: hugeRun()}); err != nil {
		t.Fatal(err)
	}
	if t.Log(page.Len(), "bytes"); page.Len() > 5e6 {
		t.Error("the page is over 5 MB")
	}
	if !strings.Contains(page.String(), "20,000 of 100,000 failures") {
		t.Error("the page does not say that it left failures out")
	}
}
