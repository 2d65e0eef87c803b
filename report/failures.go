package report

import (
	"cmp"
	"slices"

	"lastcall/diagnose"
	"lastcall/timeline"
)

// failureLimit is how many failures report.html keeps one by one.
const failureLimit = 20_000

// failure is a row of numbers, to keep the page small. data.js names them.
type failure [11]float64

func (c *chart) addFailures(attempts []attempt) {
	kept := keptFailures(attempts, failureLimit)
	c.Failures = make([]failure, 0, len(kept))
	for _, a := range kept {
		word := func(text string) float64 { return float64(c.Texts.keep(text)) }
		text := func(text string) float64 { return float64(c.Texts.add(text)) }
		conn := a.Conn
		if conn == timeline.KeptAlive && !a.Reused {
			conn = timeline.Fresh
		}
		c.Failures = append(c.Failures, failure{
			millis(cmp.Or(a.Sent, a.Due)), millis(a.End), float64(c.lane(a.Pod).index), float64(a.Status),
			word(string(a.Fate)), word(string(a.Outcome)), word(string(conn)), word(a.Cause),
			text(a.ClassName), text(a.Label), text(a.Detail),
		})
	}
}

// keptFailures has every failure, by its end. Past the limit it thins out only the commonest sorts,
// and evenly, so that a rare failure is never hidden by a flood of others.
func keptFailures(attempts []attempt, limit int) (kept []attempt) {
	quotas := failureQuotas(attempts, limit)
	for _, a := range attempts {
		if a.Fate == diagnose.Served {
			continue
		}
		q := quotas[a.Form]
		if q.kept < q.share && q.seen == q.kept*(q.size-1)/max(1, q.share-1) {
			kept, q.kept = append(kept, a), q.kept+1
		}
		q.seen++
	}
	slices.SortStableFunc(kept, func(a, b attempt) int { return cmp.Compare(a.End, b.End) })
	return kept
}

// quota is for one sort of failure: of size, share are to be kept.
type quota struct {
	size, share, seen, kept int
}

// failureQuotas gives the forms of one sort the same quota.
func failureQuotas(attempts []attempt, limit int) map[*diagnose.Form]*quota {
	type sort struct {
		pod, cause string
		fate       diagnose.Fate
		outcome    timeline.Outcome
	}
	var quotas []*quota
	bySort, byForm := map[sort]*quota{}, map[*diagnose.Form]*quota{}
	for _, a := range attempts {
		if a.Fate == diagnose.Served {
			continue
		}
		q := byForm[a.Form]
		if q == nil {
			key := sort{a.Pod, a.Cause, a.Fate, a.Outcome}
			if q = bySort[key]; q == nil {
				q = &quota{}
				bySort[key], quotas = q, append(quotas, q)
			}
			byForm[a.Form] = q
		}
		q.size++
	}
	slices.SortStableFunc(quotas, func(a, b *quota) int { return a.size - b.size })
	for i, q := range quotas {
		q.share = min(q.size, limit/(len(quotas)-i))
		limit -= q.share
	}
	return byForm
}
