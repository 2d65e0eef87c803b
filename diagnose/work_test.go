package diagnose

import (
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/timeline"
)

// The sorts of work in work-awaited and work-abandoned.
const (
	asked = iota
	logged
	counted
	checked
)

func TestRealRunsWithBackgroundWork(t *testing.T) {
	for name, fates := range map[string][]string{
		"work-awaited":     {"", "", "", ""},
		"work-abandoned":   {"lost", "lost", "lost", "lost"},
		"work-ack-first":   {"lost"},
		"work-redelivered": {"", "cut"},
		"work-twice":       {"cut twice"},
	} {
		t.Run(name, func(t *testing.T) {
			result := Judge(workRun(t, name, -1))
			checkCase(t, name, result)
			for i, w := range result.Work {
				var got []string
				for _, piece := range w.Pieces {
					got = append(got, piece.Fate)
					if w.Begun != nil && !slices.ContainsFunc(result.Pods, func(p Pod) bool {
						return p.Name == piece.Pod && p.Role == "old" && *piece.AtMs > *p.DeletedMs-2000
					}) {
						t.Errorf("%s: %+v is not at an old pod's end", w.Name, piece)
					}
				}
				if slices.Sort(got); strings.Join(slices.Compact(got), " ") != fates[i] {
					t.Errorf("%s: got %v, want %s", w.Name, got, fates[i])
				}
			}
		})
	}
}

// workRun loads a recording with one sort of work left in it, or with all. Its machine is taken to have been idle.
func workRun(t *testing.T, name string, only int) *timeline.Recording {
	r := load(t, name)
	if r.Samples = nil; only < 0 {
		return r
	}
	r.Setup.Work = r.Setup.Work[only : only+1]
	dropMarks(func(m timeline.Mark) bool {
		return m.Work != only && m.Kind != timeline.LogOpened && m.Kind != timeline.LogEnded
	})(r)
	for i := range r.Marks {
		r.Marks[i].Work = 0
	}
	return r
}

func dropMarks(unwanted func(timeline.Mark) bool) func(*timeline.Recording) {
	return func(r *timeline.Recording) { r.Marks = slices.DeleteFunc(r.Marks, unwanted) }
}

func dropKind(kinds ...timeline.MarkKind) func(*timeline.Recording) {
	return dropMarks(func(m timeline.Mark) bool { return slices.Contains(kinds, m.Kind) })
}

func addMarks(marks func(step timeline.Step) []timeline.Mark) func(*timeline.Recording) {
	return func(r *timeline.Recording) { r.Marks = append(r.Marks, marks(r.Steps[0])...) }
}

func rename(from, to timeline.MarkKind, text string) func(*timeline.Recording) {
	return func(r *timeline.Recording) {
		for i, m := range r.Marks {
			if m.Kind == from {
				r.Marks[i].Kind, r.Marks[i].Text = to, text
			}
		}
	}
}

func TestWorkIsJudgedOnlyOnEvidence(t *testing.T) {
	const (
		healthy, faulty = "work-awaited", "work-abandoned"
		// liveLog is one that never ends.
		liveLog = 99
	)
	begunAtRest := addMarks(func(s timeline.Step) []timeline.Mark {
		return []timeline.Mark{{At: s.Start - time.Minute, Kind: timeline.WorkBegun, Key: 1, Log: liveLog}}
	})
	broken := addMarks(func(s timeline.Step) []timeline.Mark {
		return []timeline.Mark{{At: s.End, Kind: timeline.WorkUnseen, Text: "the log broke off"}}
	})
	for name, c := range map[string]struct {
		run    string
		work   int
		change func(*timeline.Recording)
		want   Verdict
		says   string
	}{
		"asked, alone":        {faulty, asked, dropKind(), Fail, "accepted and never finished"},
		"counted, alone":      {faulty, counted, dropKind(), Fail, "cut midway and never finished"},
		"checked, alone":      {faulty, checked, dropKind(), Fail, "jobs are not done"},
		"no work":             {healthy, logged, dropKind(timeline.WorkBegun, timeline.WorkFinished), Inconclusive, "no line of any log"},
		"a wrong pattern":     {healthy, counted, dropKind(timeline.WorkFinished), Inconclusive, "check the finished pattern"},
		"a wrong URL":         {healthy, asked, rename(timeline.WorkFinished, timeline.WorkPending, "HTTP 404"), Inconclusive, "HTTP 404"},
		"no answer":           {faulty, asked, rename(timeline.WorkPending, timeline.WorkUnanswered, "HTTP 503"), Inconclusive, "HTTP 503"},
		"a check that breaks": {faulty, checked, rename(timeline.WorkPending, timeline.WorkUnanswered, "exit status 2"), Inconclusive, "status 2"},
		"no check":            {healthy, checked, dropKind(timeline.WorkFinished), Inconclusive, "not checked"},
		"no wait":             {faulty, logged, dropKind(timeline.WorkSettled), Inconclusive, "not waited for"},
		"a broken log":        {healthy, logged, broken, Inconclusive, "broke off"},
		"a broken log's ends": {faulty, counted, broken, Inconclusive, "broke off"},
		"an unread log":       {healthy, counted, dropKind(timeline.LogEnded), Inconclusive, "not read to its end"},
		"stuck at rest":       {healthy, logged, begunAtRest, Inconclusive, "nothing disrupts it"},
		"lost at rest too":    {faulty, logged, begunAtRest, Inconclusive, "nothing disrupts it"},
		"killed":              {faulty, logged, func(r *timeline.Recording) { r.Steps[0].Hurts = true }, Pass, "never finished"},
		"twice, allowed":      {"work-twice", 0, func(r *timeline.Recording) { r.Setup.Work[0].ExactlyOnce = false }, Pass, "more than once"},
		"none at the signal": {healthy, logged, func(r *timeline.Recording) {
			late := keysSince(r, r.Steps[0].Start+time.Second)
			dropMarks(func(m timeline.Mark) bool { return m.Key != 0 && slices.Contains(late, m.Key) })(r)
		}, Inconclusive, "not running on any pod"},
		"still running": {healthy, logged, addMarks(func(s timeline.Step) []timeline.Mark {
			return []timeline.Mark{{At: s.End, Kind: timeline.WorkBegun, Key: 1, Log: liveLog}}
		}), Pass, "still running"},
		"a lock held for good": {healthy, counted, addMarks(func(s timeline.Step) []timeline.Mark {
			return []timeline.Mark{{At: s.Start - time.Minute, Kind: timeline.WorkBegun, Log: liveLog}}
		}), Pass, "still running"},
		"begun before the logs": {healthy, logged, addMarks(func(s timeline.Step) []timeline.Mark {
			return []timeline.Mark{{At: s.Start, Kind: timeline.WorkFinished, Key: 1, Log: liveLog}}
		}), Pass, ""},
		"a counter in each pod": {healthy, logged, addMarks(func(s timeline.Step) []timeline.Mark {
			return slices.Repeat([]timeline.Mark{{At: s.Start - 1, Kind: timeline.WorkFinished, Key: 1, Log: liveLog}}, 2)
		}), Inconclusive, "unique over all pods"},
		"a slow queue": {faulty, asked, addMarks(func(s timeline.Step) []timeline.Mark {
			return []timeline.Mark{{At: s.Start - time.Minute, Kind: timeline.WorkBegun, Key: 1 << 40}, {At: s.End, Kind: timeline.WorkFinished, Key: 1 << 40}}
		}), Inconclusive, "raise settle"},
	} {
		t.Run(name, func(t *testing.T) {
			r := workRun(t, c.run, c.work)
			c.change(r)
			result := Judge(r)
			said := slices.Concat(result.Reasons, result.NotTested)
			for _, f := range result.Findings {
				said = append(said, f.Evidence)
			}
			if result.Verdict != c.want || !strings.Contains(strings.Join(said, " "), c.says) {
				t.Errorf("got %s, %q", result.Verdict, said)
			}
		})
	}
}

func keysSince(r *timeline.Recording, at time.Duration) (keys []uint64) {
	for _, m := range r.Marks {
		if m.At > at {
			keys = append(keys, m.Key)
		}
	}
	return keys
}
