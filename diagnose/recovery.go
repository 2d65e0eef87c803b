package diagnose

import (
	"fmt"
	"slices"
	"time"

	"lastcall/criteria"
	"lastcall/timeline"
)

var slowRecovery = &cause{"slow-recovery", direct, stated}

// checkRecovery requires a successful request of each class after a step's last failure. It judges a step
// with expected loss by how soon that came.
func (j *judge) checkRecovery() {
	for _, s := range j.steps {
		if s.End == 0 || s.Settled == 0 {
			continue
		}
		lastFailure := j.findLastFailure(s)
		if s.Hurts {
			j.checkRecoveryTime(s, lastFailure)
		} else if lastFailure > 0 && len(s.failed) == 0 {
			if missing := j.findUnservedClass(s, lastFailure); missing != "" {
				s.doubt(sentence(fmt.Sprintf("%s after the last failure in %s", missing, s.Label)))
			}
		}
	}
}

func (j *judge) checkRecoveryTime(s *step, lastFailure time.Duration) {
	recoveredAt, limit := max(s.Settled, lastFailure), j.Setup.Recovery
	f := fact{fix: "Have the app start faster, and reconnect to its dependencies by itself; or raise budgets.recovery."}
	switch missing := j.findUnservedClass(s, lastFailure); {
	case missing != "" && s.End-s.Acted >= limit:
		f.evidence = fmt.Sprintf("The service had not recovered %s after %s, against a limit of %s: %s after the last failure.",
			seconds(s.End-s.Acted), s.Label, seconds(limit), missing)
		recoveredAt = s.End
	case missing != "":
		s.doubt(fmt.Sprintf("Recovery from %s was not shown: %s after the last failure.", s.Label, missing))
		return
	default:
		if s.recovery = max(0, recoveredAt-s.Acted); s.recovery <= limit {
			return
		}
		f.evidence = fmt.Sprintf("The service had not recovered until at least %s after %s, against a limit of %s.", seconds(s.recovery), s.Label, seconds(limit))
	}
	j.blameUnlessStarved(slowRecovery, s, f, j.stalled(span{s.Acted, recoveredAt}))
}

// findLastFailure returns zero if the step had none. A request that timed out, or still hangs, failed when it was sent.
func (j *judge) findLastFailure(s *step) (last time.Duration) {
	for a := range s.failures {
		if a.Fate == Lost && a.Outcome == timeline.Timeout {
			last = max(last, a.Sent)
		} else if a.Fate == Lost {
			last = max(last, a.failedAt())
		}
	}
	for _, a := range j.abandoned {
		if s.Hurts && a.step == s && isShort(a.class) && a.Connected && a.End-a.Sent > criteria.OverdueAfter(j.usual[a.Class]) {
			last = max(last, a.Sent)
		}
	}
	return last
}

func isShort(class *timeline.Class) bool {
	return class != probes && !class.Long && !class.Stream && !class.Imported
}

// findUnservedClass describes a class with no successful request after lastFailure, or returns "". After a step
// with expected loss, each pod that is in service at the step's end must have served each short class.
func (j *judge) findUnservedClass(s *step, lastFailure time.Duration) string {
	for i := range j.Setup.Classes {
		class := &j.Setup.Classes[i]
		isProof := func(a *Attempt) bool {
			return a.class == class && a.Fate == Served && a.Method == "" && a.Sent < s.End && a.End > lastFailure &&
				(!s.Hurts || a.End > s.Acted) && (!isShort(class) || a.Sent > lastFailure)
		}
		if !class.Imported && firstAdmitted(j.all, isProof) == nil {
			return fmt.Sprintf("no %s request succeeded", class.Name)
		}
		if !s.Hurts || !isShort(class) || j.proxied() {
			continue
		}
		for _, p := range j.pods {
			if p.deleted > s.End && p.listedAt(s.End) && !slices.ContainsFunc(p.attempts, isProof) {
				return fmt.Sprintf("pod %s served no %s request", p.Name, class.Name)
			}
		}
	}
	return ""
}
