package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lastcall/diagnose"
)

// field follows a dotted path through result.json, taking the first item of a list on the way.
func field(t *testing.T, document, path string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		t.Fatal(err)
	}
	for key := range strings.SplitSeq(path, ".") {
		if items, ok := value.([]any); ok && len(items) > 0 {
			value = items[0]
		}
		object, _ := value.(map[string]any)
		var found bool
		if value, found = object[key]; !found {
			t.Fatalf("result.json has no %s", path)
		}
	}
	return value
}

func checkFields(t *testing.T, result *diagnose.Result, fields map[string]any) {
	t.Helper()
	document := written(t, result)["result.json"]
	for path, want := range fields {
		if got := field(t, document, path); !cmp.Equal(got, want) {
			t.Errorf("%s is %#v, want %#v", path, got, want)
		}
	}
}

func TestJSONHasTheContractsFields(t *testing.T) {
	result := diagnose.Judge(lossyRun("orders"))
	result.Findings = []diagnose.Finding{{
		Cause: "stale-route", Severity: diagnose.Failing, Requests: 3, Pods: []string{"orders"}, Evidence: "Seen.", Fix: "Sleep.",
	}}
	result.NotTested = []string{"draining"}
	checkFields(t, result, map[string]any{
		"schemaVersion": 1.0, "verdict": "fail", "notTested": []any{"draining"},
		"findings.cause": "stale-route", "findings.severity": "fail", "findings.requests": 3.0,
		"findings.pods": []any{"orders"}, "findings.evidence": "Seen.", "findings.fix": "Sleep.", "findings.logs": []any{},
		"requests.sent": 40.0, "requests.ok": 37.0, "requests.lost": 3.0, "requests.retryable": 0.0, "requests.lostWithPod": 3.0,
		"pods.name": "orders", "pods.deletedMs": 4600.0, "pods.exitCode": 0.0, "pods.killedMs": nil,
		"timings.totalMs": 5200.0, "timings.disruptionMs": 3000.0, "timings.clusterMs": nil, "timings.deployMs": nil,
	})
}

func TestJSONHasNullOnlyForWhatWasNotMeasured(t *testing.T) {
	checkFields(t, neverDeployed(), map[string]any{
		"verdict": "inconclusive", "findings": []any{}, "pods": []any{}, "steps": []any{}, "changes": []any{},
		"timings.totalMs": nil, "timings.clusterMs": nil, "timings.deployMs": nil, "timings.disruptionMs": nil,
	})
}
