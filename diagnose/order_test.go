package diagnose

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var anyTime = rapid.OneOf(rapid.Make[time.Duration](), rapid.Map(rapid.IntRange(-3, 300), func(n int) time.Duration { return time.Duration(n) }))

func TestDueOrderIsAStableSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOf(anyTime).Draw(t, "times")
		order := newDueOrder(len(times), anyTime.Draw(t, "end"))
		var want []Attempt
		for i, due := range times {
			order.count(due)
			want = append(want, Attempt{Due: due, Bytes: int64(i)})
		}
		order.makeRoom()
		for _, a := range want {
			order.put(a)
		}
		slices.SortStableFunc(want, func(a, b Attempt) int { return cmp.Compare(a.Due, b.Due) })
		if got := order.sorted(); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAQuantileIsExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfN(anyTime, 1, -1).Draw(t, "times")
		sorted := slices.Sorted(slices.Values(times))
		for q, rank := range map[float64]int{0: 0, 0.5: len(times) / 2, 0.99: len(times) * 99 / 100, 1: len(times) - 1} {
			if got := quantile(times, q); got != sorted[rank] {
				t.Fatalf("got %v at %v of %v", got, q, sorted)
			}
		}
	})
}
