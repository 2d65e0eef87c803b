package diagnose

import "fmt"

var versionSkew = &cause{"version-skew", root, describeSkew}

// crossing gives the pod that served the link before, and whether that was of another revision.
func (j *judge) crossing(a *Attempt) (before *life, crosses bool) {
	before = j.podAt(a.After, a.Sent)
	return before, a.pod != nil && before != nil && before.Revision != a.pod.Revision
}

// revisionLink is a link of a chain, as one revision answers it.
type revisionLink struct {
	class, link int
	revision    string
}

// findSkew finds the links that fail across revisions, and work within the revision that fails them.
func (j *judge) findSkew() {
	type tally struct{ across, failedAcross, within, failedWithin int }
	tallies := map[revisionLink]tally{}
	for i := range j.all {
		a := &j.all[i]
		if a.Link == 0 || a.class.InTurn || a.pod == nil || a.Fate == "" || a.Fate != Served && !a.wrongAnswer() {
			continue
		}
		link, failed := revisionLink{a.Class, a.Link, a.pod.Revision}, 0
		if a.wrongAnswer() {
			failed = 1
		}
		t := tallies[link]
		if _, crosses := j.crossing(a); crosses {
			t.across, t.failedAcross = t.across+1, t.failedAcross+failed
		} else {
			t.within, t.failedWithin = t.within+1, t.failedWithin+failed
		}
		tallies[link] = t
	}
	j.skews = map[revisionLink]bool{}
	for link, t := range tallies {
		j.skews[link] = t.within > 0 && 2*t.failedAcross >= t.across && 10*t.failedWithin <= t.within
	}
}

func (j *judge) skewed(a *Attempt) bool {
	if !a.wrongAnswer() || !j.skews[revisionLink{a.Class, a.Link, a.pod.Revision}] {
		return false
	}
	_, crosses := j.crossing(a)
	return crosses
}

func describeSkew(j *judge, g *group) (evidence, fix string) {
	a := g.attempts[0]
	before, _ := j.crossing(a)
	return fmt.Sprintf("%s failed (%s) when the request before it had been served by another revision, such as %s and then %s, "+
			"first %s into the step. Within one revision it worked.",
			a.Label, symptoms(g.attempts), before.Revision, a.pod.Revision, seconds(a.Sent-a.step.Start)),
		"Have each revision accept what its neighbours hand out: keep old assets, and read a new format one release before writing it."
}
