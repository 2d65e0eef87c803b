package report

import (
	"fmt"
	"io"

	"lastcall/diagnose"
)

// Run is a result, with what it is held against.
type Run struct {
	*diagnose.Result
	// ExpectFail says that it is meant to fail: with ExpectCause as its first cause, if that is set.
	ExpectFail  bool
	ExpectCause string
	// Baseline is an earlier result to compare it with.
	Baseline *diagnose.Result
	// Folder is where its files are within a suite's. It is empty if it was not run.
	Folder string
}

// Outcome is the verdict, unless a failure is expected. Then only that failure is a pass.
func (r Run) Outcome() diagnose.Verdict {
	switch {
	case !r.ExpectFail:
		return r.Verdict
	case r.Verdict == diagnose.Pass:
		return diagnose.Fail
	case r.Verdict == diagnose.Fail && (r.ExpectCause == "" || r.ExpectCause == firstCause(r.Result)):
		return diagnose.Pass
	}
	return r.Verdict
}

// Expectation says how an expected failure turned out. It is empty if none is expected.
func (r Run) Expectation() string {
	expected := "Expected to fail"
	if r.ExpectCause != "" {
		expected += " with " + r.ExpectCause
	}
	switch {
	case !r.ExpectFail:
		return ""
	case r.Outcome() == diagnose.Pass:
		return expected + ", and it did."
	case r.Verdict == diagnose.Pass:
		return expected + ", but it passed."
	case r.Verdict == diagnose.Fail:
		return expected + ", but the first cause is " + firstCause(r.Result) + "."
	}
	return expected + ", but the run proves nothing."
}

func firstCause(result *diagnose.Result) string {
	if result.Verdict != diagnose.Fail || len(result.Findings) == 0 {
		return ""
	}
	return result.Findings[0].Cause
}

// Terminal is the function of that name, and then how the run compares with what it is held against.
func (r Run) Terminal(w io.Writer, reportPath string, colour bool) {
	Terminal(w, r.Result, reportPath, colour)
	s := &screen{colour: colour}
	if changed := r.comparison(); changed != nil {
		s.table(*changed)
	}
	if r.ExpectFail {
		fmt.Fprintf(s, "%s  %s\n", s.verdict(r.Outcome()), oneLine(r.Expectation()))
	}
	_, _ = io.WriteString(w, s.String())
}
