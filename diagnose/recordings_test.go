package diagnose

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lastcall/fixtures"
	"lastcall/timeline"
)

// lookAlikes has the recordings in testdata, each from a real run of the fixture of that name, with
// the causes that it is most easily mistaken for.
var lookAlikes = map[string][]string{
	"healthy":                  {"exit-hangs", "endpoint-removal-race", "idle-close-race"},
	"nginx-healthy":            {"exit-without-drain"},
	"gunicorn-healthy":         {"signal-ignored"},
	"haproxy-healthy":          {"sidecar-exits-first"},
	"kill-outage":              {"liveness-restart", "capacity-gap", "teardown-before-drain"},
	"idle-close-get":           {"exit-without-drain", "keepalive-pinned"},
	"endpoint-removal-race":    {"prestop-failed", "capacity-gap", "exit-without-drain"},
	"prestop-failed":           {"prestop-exhausts-grace"},
	"prestop-exhausts-grace":   {"grace-too-short"},
	"grace-too-short":          {"prestop-exhausts-grace", "drain-timeout-too-short", "exit-hangs", "oom-killed"},
	"signal-ignored":           {"keepalive-pinned", "exit-hangs", "grace-too-short"},
	"gunicorn-shell":           {"exit-hangs"},
	"keepalive-pinned":         {"signal-ignored", "grace-too-short"},
	"exit-hangs":               {"signal-ignored", "grace-too-short"},
	"exit-without-drain":       {"drain-timeout-too-short", "teardown-before-drain"},
	"drain-timeout-too-short":  {"exit-without-drain", "grace-too-short"},
	"idle-close-race":          {"exit-without-drain", "keepalive-pinned"},
	"stream-cut":               {"exit-without-drain", "drain-timeout-too-short"},
	"teardown-before-drain":    {"sidecar-exits-first", "bad-release", "drain-timeout-too-short"},
	"sidecar-exits-first":      {"teardown-before-drain"},
	"haproxy-exits-first":      {"endpoint-removal-race", "exit-without-drain"},
	"oom-killed":               {"grace-too-short", "exit-without-drain", "drain-timeout-too-short"},
	"ready-too-early":          {"bad-release"},
	"blink":                    {"bad-release", "endpoint-removal-race"},
	"bad-release":              {"ready-too-early", "version-skew"},
	"version-skew":             {"bad-release", "ready-too-early", "teardown-before-drain"},
	"liveness-restart":         {"capacity-gap", "oom-killed"},
	"liveness-loop":            {"rollout-stalled"},
	"capacity-gap":             {"endpoint-removal-race"},
	"consul-healthy":           {"stale-route", "registry-removed-late", "endpoint-removal-race"},
	"consul-removed-late":      {"stale-route", "endpoint-removal-race"},
	"consul-never-removed":     {"stale-route", "endpoint-removal-race"},
	"consul-stale-route":       {"registry-removed-late", "endpoint-removal-race"},
	"consul-removed-on-signal": {"registry-removed-late", "endpoint-removal-race"},
	"rollout-stalled":          {"bad-release", "liveness-restart"},

	"drain-nginx-abrupt":              {"drain-timeout-too-short"},
	"drain-nginx-graceful":            {"exit-without-drain"},
	"drain-gunicorn-gthread-graceful": {"keepalive-pinned"},
	"sleep-then-exit":                 {"drain-timeout-too-short", "keepalive-pinned"},
	"long-duration-exceeds-grace":     {"exit-hangs"},
	"db-exit-at-once":                 {"drain-timeout-too-short"},
	"db-drains":                       {"exit-without-drain"},
	"hang-after-outage":               {"capacity-gap"},
	"refused-streams":                 {"ready-too-early"},
	"warmup-404":                      {"bad-release"},
	"shutdown-404":                    {"bad-release"},
	"close-delimited":                 {"drain-timeout-too-short"},
	"close-delimited-drains":          {"exit-without-drain"},
	"hook-stops-then-sleeps":          {"prestop-failed"},
	"upgrade-removes-prestop":         {"bad-release"},
	"post-idle-close":                 {"exit-without-drain"},
	"grpc-graceful-stop-hangs":        {"exit-hangs"},
	"two-workers-300ms":               {"endpoint-removal-race"},
	"migration-ok":                    {"exit-without-drain"},
	"unrelated-job":                   {"rollout-stalled"},
	"replicas-10":                     {"bad-release"},
}

func load(t testing.TB, name string) *timeline.Recording {
	t.Helper()
	recording, err := timeline.ReadFile(filepath.Join("testdata", name+".lastcall"))
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func causes(result *Result) (names []string) {
	for _, f := range result.Findings {
		names = append(names, f.Cause)
	}
	return names
}

func checkCase(t *testing.T, name string, result *Result) {
	t.Helper()
	want, _ := fixtures.Find(name)
	found := causes(result)
	if string(result.Verdict) != want.Verdict || want.Cause != "" && (len(found) == 0 || found[0] != want.Cause) {
		t.Errorf("got %s %v %v, want %s %s", result.Verdict, found, result.Reasons, want.Verdict, want.Cause)
	}
	for _, f := range result.Findings {
		if f.Severity == Failing && f.Cause == "unexplained" || slices.Contains(lookAlikes[name], f.Cause) {
			t.Errorf("it was taken for %s: %s", f.Cause, f.Evidence)
		}
		if f.Evidence == "" || f.Fix == "" || strings.Contains(f.Evidence+f.Fix, "%!") {
			t.Errorf("%s is put badly: %q, %q", f.Cause, f.Evidence, f.Fix)
		}
	}
}

func TestRealRuns(t *testing.T) {
	for name := range lookAlikes {
		t.Run(name, func(t *testing.T) { checkCase(t, name, Judge(load(t, name))) })
	}
}

// On a cluster that is not kind, signals are inferred and exits are known only to a second or so.
func TestRealRunsWithoutTheRuntimesLog(t *testing.T) {
	for name := range lookAlikes {
		t.Run(name, func(t *testing.T) {
			recording := load(t, name)
			recording.Events = slices.DeleteFunc(recording.Events, func(e timeline.Event) bool { return e.Source == timeline.FromRuntime })
			result := Judge(recording)
			if name == "hook-stops-then-sleeps" {
				// Only the runtime shows whether the hook failed before the container exited, or because it did.
				if result.Verdict != Fail || !slices.Contains(causes(result), "endpoint-removal-race") {
					t.Errorf("got %s %v", result.Verdict, causes(result))
				}
				return
			}
			checkCase(t, name, result)
			for _, p := range result.Pods {
				if p.SignalMs != nil && !p.SignalInferred {
					t.Errorf("the signal of %s is not marked as inferred", p.Name)
				}
			}
		})
	}
}

func TestFindingsSpeakOfThisWorkload(t *testing.T) {
	for name, phrases := range map[string][]string{
		"endpoint-removal-race":   {`Add lifecycle.preStop.sleep.seconds: 3 to container "app"`},
		"gunicorn-shell":          {"PID 1 is `sh -c gunicorn", "with exec"},
		"grace-too-short":         {"take 6.0 s", "from 5 to 12"},
		"drain-timeout-too-short": {"shutdown timeout to 4 s"},
		"sidecar-exits-first":     {`Make container "proxy" a native sidecar`},
		"oom-killed":              {"64Mi"},
		"capacity-gap":            {"from Recreate"},
		"liveness-loop":           {"Add a startupProbe"},
		"liveness-restart":        {"GET /livez", "outage of deployment/db"},
		"rollout-stalled":         {"keeps exiting, with code 1"},
	} {
		f := Judge(load(t, name)).Findings[0]
		for _, phrase := range phrases {
			if !strings.Contains(f.Evidence+f.Fix, phrase) {
				t.Errorf("%s: no %q in %q, %q", name, phrase, f.Evidence, f.Fix)
			}
		}
	}
}

func TestAFailedHookRanksAboveItsRace(t *testing.T) {
	result := Judge(load(t, "prestop-failed"))
	if found := causes(result); len(found) < 2 || found[1] != "endpoint-removal-race" {
		t.Fatalf("got %v", found)
	}
	if f := result.Findings[0]; len(f.Logs) == 0 || len(f.Events) == 0 {
		t.Errorf("the pod's last words are missing: %+v", f)
	}
}

// In this run of a healthy service, the pod watch told of the deletion 4.6 s after the stop signal.
func TestADeletionThatIsSeenLateIsPutBack(t *testing.T) {
	result := Judge(load(t, "late-watch"))
	old := result.Pods[slices.IndexFunc(result.Pods, func(p Pod) bool { return p.Role == "old" })]
	if result.Verdict != Pass || *old.SignalMs-*old.DeletedMs != 3000 {
		t.Errorf("got %s %v, with the deletion at %v and the signal at %v", result.Verdict, result.Reasons, *old.DeletedMs, *old.SignalMs)
	}
}
