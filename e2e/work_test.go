//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// logsLikeSpring writes Spring Boot's lines with no JVM. It always has a job running, and exits without it.
const logsLikeSpring = `
console.log(" :: Spring Boot ::                (v3.5.0)\n" + "x".repeat(200000));
require("http").createServer((request, response) => response.end("ok")).listen(8080);
const work = () => { console.log("job started"); setTimeout(() => { console.log("job finished"); work() }, 500) };
work();
process.on("SIGTERM", () => {
  console.log("Timed out while waiting for executor 'taskScheduler' to terminate");
  process.exit(0);
});`

func TestAPodsLastLinesReachTheVerdict(t *testing.T) {
	t.Parallel()
	path := manifest(t, "node-healthy", `"node.js","drain"`, `"-e",`+string(must(json.Marshal(logsLikeSpring))))
	dir := filepath.Dir(path)
	scenario := filepath.Join(dir, "scenario.yaml")
	if err := os.WriteFile(scenario, []byte("{manifests: app.yaml, steps: delete, work: {started: job started, finished: job finished}}"), 0o644); err != nil {
		t.Fatal(err)
	}
	outcome := must(shared.Run(t.Context(), dir, scenario))
	var fix string
	for _, f := range outcome.Findings {
		if f.Cause == "background-work-lost" && f.Severity == "fail" && len(f.Pods) == 1 {
			fix = f.Fix
		}
	}
	if !strings.Contains(fix, "await-termination-period") {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
	for _, kind := range []string{"spring-boot", "spring-executor-timeout", "work-lost"} {
		if !strings.Contains(read(dir, "events.csv"), ","+kind+",") {
			t.Errorf("events.csv has no %s", kind)
		}
	}
}
