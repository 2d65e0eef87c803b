package report

import (
	"math"

	"lastcall/diagnose"
)

const (
	finestBucketMs = 50
	mostBuckets    = 4000
	// The lanes share densityBudget buckets.
	densityBudget = 150_000
	mostLatencies = 6
)

// series has a figure for each bucket of Every ms, starting with the bucket numbered First.
type series[T int | float64] struct {
	Name   string  `json:"name,omitempty"`
	Every  float64 `json:"every"`
	First  int     `json:"first"`
	Values []T     `json:"values,omitempty"`
}

// at grows the series to hold a moment.
func (s *series[T]) at(ms float64) *T {
	bucket := int(ms / s.Every)
	if len(s.Values) == 0 {
		s.First = bucket
	} else if bucket < s.First {
		s.Values, s.First = append(make([]T, s.First-bucket), s.Values...), bucket
	}
	if missing := bucket - s.First + 1 - len(s.Values); missing > 0 {
		s.Values = append(s.Values, make([]T, missing)...)
	}
	return &s.Values[bucket-s.First]
}

// traffic counts every request: Sent by when it was due, and the rest by when it ended.
type traffic struct {
	Sent   series[int] `json:"sent"`
	Failed series[int] `json:"failed"`
	// Slowest has each class's slowest answer.
	Slowest []*series[float64] `json:"slowest,omitempty"`
}

func (c *chart) addTraffic(attempts []attempt) {
	whole := c.Views[0]
	bucketFor := func(buckets int) float64 {
		return finestBucketMs * max(1, math.Ceil((whole.To-whole.From)/float64(buckets)/finestBucketMs))
	}
	every, coarse := bucketFor(mostBuckets), bucketFor(min(mostBuckets, 1+densityBudget/(1+len(c.Lanes))))
	t, slowest := &c.Traffic, map[string]*series[float64]{}
	t.Sent.Every, t.Failed.Every = every, every
	for _, a := range attempts {
		l, end := c.lane(a.Pod), max(whole.From, millis(a.End))
		*t.Sent.at(min(whole.To, millis(a.Due)))++
		if a.Fate != diagnose.Served {
			if *t.Failed.at(end)++; a.Fate == diagnose.Lost {
				l.Lost++
			}
			continue
		}
		l.Served++
		l.Density.Every = coarse
		*l.Density.at(end)++
		s := slowest[a.ClassName]
		if s == nil && len(slowest) < mostLatencies {
			s = &series[float64]{Name: oneLine(a.ClassName), Every: every}
			slowest[a.ClassName], t.Slowest = s, append(t.Slowest, s)
		}
		if s != nil {
			worst := s.at(end)
			*worst = max(*worst, math.Ceil(10*millis(a.End-a.Due))/10)
		}
	}
}
