// Package lint finds the faults of a rollout that the manifests show, with no cluster.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"lastcall/manifest"
	"lastcall/secret"
)

// Finding is one fault of one object.
type Finding struct {
	// Object is the object's Ref.
	Object string
	// Where is the file and line of the field concerned or, if it is missing, of the one above it.
	Where        string
	Rule         string
	Message, Fix string
	// Certain is set where the fault does not depend on the app, the image or the traffic.
	Certain bool
}

// String words the finding as a compiler would, on one line.
func (f Finding) String() string {
	severity := "warning"
	if f.Certain {
		severity = "error"
	}
	return fmt.Sprintf("%s: %s: %s: %s Fix: %s [%s]", f.Where, severity, f.Object, f.Message, f.Fix, f.Rule)
}

// fault is what a rule finds, at a path of the object.
type fault struct {
	rule, path, message, fix string
	certain                  bool
}

var rules = []struct {
	name  string
	check func(*workload) []fault
}{
	{"no-prestop", eachContainer(noPreStop)},
	{"hook-exceeds-grace", eachContainer(hookExceedsGrace)},
	{"spring-exceeds-grace", eachContainer(springExceedsGrace)},
	{"shell-pid-1", eachContainer(shellAsPID1)},
	{"no-readiness-probe", eachContainer(noReadinessProbe)},
	{"shared-probe-path", eachContainer(sharedProbePath)},
	{"no-startup-probe", eachContainer(noStartupProbe)},
	{"recreate", recreate},
	{"one-replica", oneReplica},
	{"no-disruption-budget", noDisruptionBudget},
	{misplacedField, eachContainer(graceUnderReadiness)},
}

// Check returns the findings in the order of the objects and their lines, with secrets masked.
func Check(set manifest.Set) []Finding {
	scrubber := secret.New()
	set.RegisterSecrets(scrubber)
	scrub := scrubber.Scrub
	relations, anyService := set.Relations(), len(set.Services()) > 0
	var findings []Finding
	for _, o := range set {
		for _, f := range faultsOf(o, newWorkload(o, relations, anyService)) {
			findings = append(findings, Finding{
				Object: scrub(o.Ref()), Where: o.WhereOf(f.path), Rule: f.rule,
				Message: scrub(f.message), Fix: scrub(f.fix), Certain: f.certain,
			})
		}
	}
	return findings
}

func faultsOf(o manifest.Object, w *workload) []fault {
	faults := strayFields(o)
	if w != nil {
		for _, rule := range rules {
			for _, f := range rule.check(w) {
				f.rule = rule.name
				faults = append(faults, f)
			}
		}
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Compare(o.LineOf(a.path), o.LineOf(b.path)) })
	return faults
}
