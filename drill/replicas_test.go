package drill

import (
	"fmt"
	"strings"
	"testing"

	"lastcall/scenarios"
)

// newReplicatedPlan plans scenario for a workload of that kind, with extra fields in its spec.
func newReplicatedPlan(scenario scenarios.Scenario, kind, spec string) (*Plan, error) {
	const manifests = `{apiVersion: apps/v1, kind: %s, metadata: {name: app}, spec: {selector: {matchLabels: {app: app}},
  template: {metadata: {labels: {app: app}}, spec: {containers: [{name: app, image: app}]}}, %s}}
---
{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {selector: {app: app}, ports: [{port: 80}]}}`
	if err := scenario.Complete(scenarios.Flags{Manifests: []string{"-"}, ExternalCluster: scenario.ExternalCluster}); err != nil {
		return nil, err
	}
	return NewPlan(scenario, &Files{Stdin: fmt.Appendf(nil, "---\n"+manifests, kind, spec)})
}

func TestPlanUsesEffectiveReplicas(t *testing.T) {
	request := []scenarios.Request{{Method: "GET", Path: "/"}}
	for name, c := range map[string]struct {
		scenario scenarios.Scenario
		kind     string
		expected int
	}{
		"default":          {scenarios.Scenario{}, "Deployment", 3},
		"StatefulSet":      {scenarios.Scenario{}, "StatefulSet", 20},
		"external cluster": {scenarios.Scenario{ExternalCluster: true}, "Deployment", 20},
		"override":         {scenarios.Scenario{Replicas: 5}, "Deployment", 5},
		"override of a StatefulSet on an external cluster": {scenarios.Scenario{Replicas: 2, ExternalCluster: true}, "StatefulSet", 2},

		"rate":        {scenarios.Scenario{Classes: []scenarios.Class{{Name: "a", Protocol: scenarios.HTTP1, Rate: 50, Chain: request}}}, "Deployment", 20},
		"open":        {scenarios.Scenario{Classes: []scenarios.Class{{Name: "a", Protocol: scenarios.SSE, Stream: true, Open: 9, Chain: request}}}, "Deployment", 20},
		"tool":        {scenarios.Scenario{Tool: &scenarios.Tool{}}, "Deployment", 20},
		"senders":     {scenarios.Scenario{Senders: 2}, "Deployment", 20},
		"scale step":  {scenarios.Scenario{Steps: []scenarios.Step{{Kind: scenarios.Scale, Replicas: 2}}}, "Deployment", 20},
		"delete of 3": {scenarios.Scenario{Steps: []scenarios.Step{{Kind: scenarios.Delete, Pods: 3}}}, "Deployment", 3},
		"delete of 4": {scenarios.Scenario{Steps: []scenarios.Step{{Kind: scenarios.Delete, Pods: 4}}}, "Deployment", 20},
	} {
		plan, err := newReplicatedPlan(c.scenario, c.kind, "replicas: 20")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		// tune patches the plan and replaces its steps.
		patched, err := plan.Patched(map[string]any{})
		if err != nil {
			t.Fatal(err)
		}
		patched.Steps = []scenarios.Step{{Kind: scenarios.Restart}}
		if plan.replicas() != c.expected || patched.replicas() != c.expected {
			t.Errorf("%s: got %d replicas, and %d when patched, expected %d", name, plan.replicas(), patched.replicas(), c.expected)
		}
	}
}

func TestScaleLimitsApplyToEffectiveReplicas(t *testing.T) {
	if plan, err := newReplicatedPlan(scenarios.Scenario{}, "Deployment", "replicas: 2000"); err != nil || plan.agents().Heavy {
		t.Errorf("on kind: got the error %v or a heavy load", err)
	}
	if _, err := newReplicatedPlan(scenarios.Scenario{ExternalCluster: true}, "Deployment", "replicas: 2000"); !strings.Contains(fmt.Sprint(err), "2,000 replicas") {
		t.Errorf("on an external cluster: got %v", err)
	}
}

func TestReplicasOfDaemonSetAreRejected(t *testing.T) {
	if _, err := newReplicatedPlan(scenarios.Scenario{Replicas: 2}, "DaemonSet", ""); !strings.Contains(fmt.Sprint(err), "daemonset/app has one pod on each node") {
		t.Errorf("got %v", err)
	}
}
