package diagnose

import (
	"slices"
	"testing"
	"time"

	"lastcall/timeline"
)

// In this run Tomcat drained in full. It closed four kept-alive connections on their next request,
// one of them 23 ms later.
func TestASlowCloseOnArrivalIsRetryable(t *testing.T) {
	closes := func(requests []timeline.Request) (found []*timeline.Request) {
		for i := range requests {
			if r := &requests[i]; unansweredOnReused(r) {
				found = append(found, r)
			}
		}
		return found
	}
	for name, c := range map[string]struct {
		change func(closes []*timeline.Request)
		want   Verdict
	}{
		"as it was":             {func([]*timeline.Request) {}, Pass},
		"after a second's wait": {func(all []*timeline.Request) { all[3].End += time.Second }, Fail},
		"with none at once": {func(all []*timeline.Request) {
			for _, r := range all {
				r.End += 20 * time.Millisecond
			}
		}, Pass},
		"with only the slow one": {func(all []*timeline.Request) {
			for _, r := range all[:3] {
				r.Outcome, r.Answered, r.LastOnConn = timeline.OK, true, true
			}
		}, Pass},
		"sent while the server still took requests": {func(all []*timeline.Request) { all[0].Sent -= 300 * time.Millisecond }, Fail},
	} {
		recording := load(t, "tomcat-slow-close")
		requests := requestsIn(recording)
		c.change(closes(requests))
		recording.Requests = timeline.RequestsOf(requests...)
		if result := Judge(recording); result.Verdict != c.want || c.want == Pass && !slices.Equal(causes(result), []string{"idle-close-race"}) {
			t.Errorf("%s: got %s %v", name, result.Verdict, causes(result))
		}
	}
}
