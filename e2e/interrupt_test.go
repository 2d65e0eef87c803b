//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"
)

func TestInterruptCleansUp(t *testing.T) {
	t.Parallel()
	run := launch(t, shared, "run", "-f", onePod(t, "healthy")).await("Step 1")
	run.interrupt(syscall.SIGINT, "result.json", "report.html")
	run.checkNothingLeft()
}

func TestAnInterruptedSuiteStartsNoMore(t *testing.T) {
	t.Parallel()
	run := launch(t, shared, "run", suiteOf(t, onePod(t, "healthy"), "first", "second"), "--parallel", "1").await("first: Deploying")
	run.interrupt(syscall.SIGTERM, "first/result.json", "index.html", "junit.xml")
	if strings.Contains(run.Printed(), "second: Deploying") || !strings.Contains(read(run.out, "index.html"), "not run") {
		t.Error("the second scenario is not shown as not run")
	}
	run.checkNothingLeft()
}
