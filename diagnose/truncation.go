package diagnose

import (
	"slices"

	"lastcall/timeline"
)

// markTruncatedBodies finds the responses with no stated length that ended because their process did. The client
// cannot tell that from a whole body, so they are compared with the same request's bodies from pods that were not stopping.
func (j *judge) markTruncatedBodies() {
	type link struct{ class, index int }
	sizes, suspects := map[link][]int64{}, []*Attempt(nil)
	for i := range j.all {
		switch a := &j.all[i]; {
		case !a.CloseDelimited || a.Outcome != timeline.OK || a.class.Stream:
		case a.pod != nil && a.End >= a.pod.stopBegan()-jitter && a.pod.server.atExit(a.End):
			suspects = append(suspects, a)
		default:
			sizes[link{a.Class, a.Link}] = append(sizes[link{a.Class, a.Link}], a.Bytes)
		}
	}
	for _, whole := range sizes {
		slices.Sort(whole)
	}
	truncated := map[*timeline.Request]*timeline.Request{}
	for _, a := range suspects {
		whole := sizes[link{a.Class, a.Link}]
		if len(whole) == 0 || a.Bytes >= whole[0] {
			continue
		}
		// Where sizes vary, a body may be the smallest by chance, but requests that started apart do not end together.
		isFarSmaller := a.Bytes < whole[0]-(whole[len(whole)-1]-whole[0])
		if !isFarSmaller && !slices.ContainsFunc(suspects, func(other *Attempt) bool {
			return other.pod == a.pod && (other.End-a.End).Abs() < roundTripTime && (other.Sent-a.Sent).Abs() > jitter
		}) {
			continue
		}
		if truncated[a.Request] == nil {
			r := new(*a.Request)
			r.Outcome, r.Detail, truncated[a.Request] = timeline.Truncated, "a body with no stated length ended early, as the process exited", r
		}
		a.Form = j.form(truncated[a.Request], a.place)
	}
}
