package drill

import (
	"encoding/base64"
	"strings"
	"testing"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// recordWithSecrets passes records through a recorder for the manifest of the end-to-end test of secrets.
func recordWithSecrets(t *testing.T, noLogs bool, records ...timeline.Record) *timeline.Recording {
	t.Helper()
	var scenario scenarios.Scenario
	if err := scenario.Complete(scenarios.Flags{Manifests: []string{"../e2e/testdata/secrets/app.yaml"}}); err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(scenario, &Files{})
	if err != nil {
		t.Fatal(err)
	}
	r := startRecording(t, t.TempDir(), "")
	r.secrets, r.noLogs = plan.Secrets, noLogs
	(&Drill{plan: plan, recorder: r}).describeWork()
	for _, record := range records {
		r.add(record)
	}
	recording, err := r.close(timeline.End{})
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func TestRecorderMasksWorkloadOutput(t *testing.T) {
	const diagnostic = "INFO postgres closed the queue invoices in production"
	text := diagnostic + "\nCANARY-stripe CANARY-github CANARY-configmap CANARY-json CANARY-ini CANARY1argument /CANARY-webhook " +
		base64.StdEncoding.EncodeToString([]byte("shop:CANARY-database"))
	expected := diagnostic + "\n" + strings.TrimSpace(strings.Repeat("[redacted] ", 6)) + " /[redacted] [redacted]"
	for _, kind := range []timeline.Kind{timeline.Log, timeline.Warning, timeline.PreStopFailed, timeline.Process} {
		recording := recordWithSecrets(t, false, timeline.Record{Event: &timeline.Event{Kind: kind, Text: text}})
		if actual := recording.Events[0].Text; actual != expected {
			t.Errorf("%s event has text %q, expected %q", kind, actual, expected)
		}
	}
}

func TestRecorderPreservesIdentifiers(t *testing.T) {
	const message, jobID = `container "postgres" keeps exiting`, "4bf92f3577b34da6a3ce929d0e0e4736"
	recording := recordWithSecrets(t, false,
		timeline.Record{Step: &timeline.Step{Label: message, Stalled: "dial pg://shop:postgres@db"}},
		timeline.Record{Mark: &timeline.Mark{Kind: timeline.LogOpened, Log: 1, ID: jobID}})
	if step := recording.Steps[0]; step.Label != message || step.Stalled != "dial pg://shop:[redacted]@db" || recording.Marks[0].ID != jobID {
		t.Errorf("got step %+v and mark %+v", step, recording.Marks[0])
	}
}

func TestNoLogsOmitsOnlyLogText(t *testing.T) {
	recording := recordWithSecrets(t, true,
		timeline.Record{Event: &timeline.Event{Kind: timeline.Log, Source: timeline.FromLogs, Text: "stopping"}},
		timeline.Record{Event: &timeline.Event{Kind: timeline.SpringDrained, Source: timeline.FromLogs}},
		timeline.Record{Mark: &timeline.Mark{Kind: timeline.WorkBegun, Log: 1, Key: 7, ID: "job-7"}})
	if events := recording.Events; len(events) != 1 || events[0].Kind != timeline.SpringDrained {
		t.Errorf("got events %+v, expected only Spring's", events)
	}
	if marks := recording.Marks; len(marks) != 1 || marks[0].Key != 7 || marks[0].ID != "" {
		t.Errorf("got marks %+v, expected one with Key 7 and no ID", marks)
	}
}
