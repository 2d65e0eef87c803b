//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"lastcall/diagnose"
	"lastcall/fixtures"
)

func TestRegistryRemovalIsTimedWithNoService(t *testing.T) {
	t.Parallel()
	c, _ := fixtures.Find("consul-removed-late")
	dir := t.TempDir()
	scenario := must(c.Write(dir))
	objects := slices.DeleteFunc(strings.Split(read(dir, "app.yaml"), "---\n"), func(object string) bool {
		return strings.Contains(object, "kind: Service\nmetadata:\n  name: app\n")
	})
	if err := os.WriteFile(filepath.Join(dir, "app.yaml"), []byte(strings.Join(objects, "---\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	outcome := must(shared.Run(t.Context(), dir, scenario))
	if outcome.Verdict != c.Verdict || !c.RightCause(outcome) || !strings.Contains(outcome.Output, "DEREGISTERED") {
		t.Fatalf("got %s:\n%s", outcome, outcome.Output)
	}
	if strings.Contains(read(dir, "events.csv"), "endpoint-ready") {
		t.Error("the pods had a Service")
	}
	checkRemovalTime(t, dir)
}

var loggedRemoval = regexp.MustCompile(`deregistered at (\S+)`)

// checkRemovalTime compares the first finding's pod with what that logged.
func checkRemovalTime(t *testing.T, dir string) {
	t.Helper()
	var result diagnose.Result
	if err := json.Unmarshal([]byte(read(dir, "result.json")), &result); err != nil {
		t.Fatal(err)
	}
	finding := result.Findings[0]
	logged := loggedRemoval.FindStringSubmatch(strings.Join(finding.Logs, "\n"))
	pod := result.Pods[slices.IndexFunc(result.Pods, func(p diagnose.Pod) bool { return p.Name == finding.Pods[0] })]
	if logged == nil || pod.DeregisteredMs == nil {
		t.Fatalf("the removal is not in both %q and %+v", finding.Logs, pod)
	}
	seen := result.Started.Add(time.Duration(*pod.DeregisteredMs * float64(time.Millisecond)))
	off := seen.Sub(must(time.Parse(time.RFC3339Nano, logged[1])))
	if t.Logf("the removal was seen %s after the app logged it", off); off.Abs() > time.Second {
		t.Fail()
	}
}

func TestRegistryThatCannotBeReadIsInconclusive(t *testing.T) {
	t.Parallel()
	const password = "not-for-any-output"
	dir := t.TempDir()
	scenario := filepath.Join(t.TempDir(), "wrong-kind.yaml")
	text := "manifests: " + manifest(t, "consul-healthy") + "\ntimeouts: {deploy: 40s}\n" +
		`registry: {kind: nacos, url: "http://registry:8500", service: app, username: me, password: ` + password + "}\n"
	if err := os.WriteFile(scenario, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	outcome := must(shared.Run(t.Context(), dir, scenario))
	if outcome.Status != 3 || !strings.Contains(strings.Join(outcome.Reasons, " "), "the registry cannot be read: GET http://registry:8500/nacos/") {
		t.Errorf("got status %d:\n%s", outcome.Status, outcome.Output)
	}
	if strings.Contains(outcome.Output+read(dir, "result.json")+read(dir, "events.csv")+read(dir, "report.html"), password) {
		t.Error("the password is in the output")
	}
}
