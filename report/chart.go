package report

import (
	"cmp"
	"math"
	"slices"

	"lastcall/diagnose"
)

// chart is what the page's scripts draw. Times are milliseconds from the run's start. Each part has
// a budget, which bounds the page's size whatever the load.
type chart struct {
	// Views has the whole run and then each step. Opening indexes the one to show first.
	Views        []view    `json:"views"`
	Opening      int       `json:"opening"`
	Lanes        []*lane   `json:"lanes"`
	Listings     []listing `json:"listings"`
	Traffic      traffic   `json:"traffic"`
	Failures     []failure `json:"failures"`
	Texts        texts     `json:"texts"`
	PodsInferred bool      `json:"podsInferred"`
	// Imported says that some requests are from the user's own load tool.
	Imported bool `json:"-"`

	byPod map[string]*lane
}

// view is a span of the run, whose axis counts from Trigger.
type view struct {
	Name    string  `json:"name"`
	From    float64 `json:"from"`
	To      float64 `json:"to"`
	Trigger float64 `json:"trigger"`
}

// newChart is nil for a run that has nothing to draw.
func newChart(result *diagnose.Result) *chart {
	if len(result.Pods)+len(result.Attempts) == 0 {
		return nil
	}
	c := &chart{Views: views(result), byPod: map[string]*lane{}, Listings: listings(result.Events), PodsInferred: result.PodsInferred}
	c.Imported = slices.ContainsFunc(result.Classes, func(class diagnose.Class) bool { return class.Imported })
	if result.Verdict != diagnose.Pass || len(result.Steps) == 1 {
		c.Opening = 1 + slices.IndexFunc(result.Steps, func(s diagnose.Step) bool { return s.Verdict == result.Verdict })
	}
	pods := slices.Clone(result.Pods)
	slices.SortStableFunc(pods, func(a, b diagnose.Pod) int { return cmp.Compare(earliest(a.DeletedMs), earliest(b.DeletedMs)) })
	for _, pod := range pods {
		c.lane(pod.Name).drawLife(pod)
	}
	c.addTraffic(result.Attempts)
	c.addFailures(result.Attempts)
	c.addEvents(result.Events)
	c.addLogs(result.Events)
	return c
}

func views(result *diagnose.Result) []view {
	all := []view{{Name: "Whole run", From: math.Inf(1)}}
	for _, step := range result.Steps {
		all = append(all, view{oneLine(stepName(step)), step.StartMs, step.StartMs + *cmp.Or(step.DisruptionMs, new(0.0)), step.StartMs})
	}
	whole := &all[0]
	for _, a := range result.Attempts {
		whole.cover(millis(a.Due), millis(a.End))
		if a.Step > 0 && a.Step < len(all) {
			v := &all[a.Step]
			if v.cover(v.From, millis(a.End)); a.Fate != diagnose.Served {
				v.cover(millis(a.Due), v.To)
			}
		}
	}
	for _, pod := range result.Pods {
		for _, at := range []*float64{pod.CreatedMs, pod.ExitMs} {
			if at != nil {
				whole.cover(*at, *at)
			}
		}
	}
	for _, v := range all[1:] {
		whole.cover(v.From, v.To)
	}
	if len(all) == 1 && len(result.Events) > 0 {
		whole.cover(millis(result.Events[0].At), millis(result.Events[len(result.Events)-1].At))
	}
	whole.From = min(whole.From, whole.To)
	if len(all) > 1 {
		whole.Trigger = all[1].Trigger
	}
	return all
}

func (v *view) cover(from, to float64) {
	v.From, v.To = min(v.From, from), max(v.To, to)
}

// lane finds a pod's lane, or adds it.
func (c *chart) lane(pod string) *lane {
	l := c.byPod[pod]
	if l == nil {
		l = &lane{Pod: oneLine(pod), index: len(c.Lanes)}
		c.byPod[pod], c.Lanes = l, append(c.Lanes, l)
	}
	return l
}

// earliest is the first of the moments that were measured, or infinity.
func earliest(moments ...*float64) float64 {
	first := math.Inf(1)
	for _, ms := range moments {
		if ms != nil {
			first = min(first, *ms)
		}
	}
	return first
}

// Drawn has the shapes and phases that the legend must explain.
func (c *chart) Drawn() map[string]bool {
	drawn := map[string]bool{}
	for _, l := range c.Lanes {
		for _, b := range l.Bands {
			drawn[b.Phase] = true
		}
		for _, m := range l.Marks {
			drawn[m.Shape] = true
		}
	}
	return drawn
}
