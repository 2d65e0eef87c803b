package main

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"lastcall/drill"
	"lastcall/scenarios"
)

func TestAChartIsLintedAndMadeAScenario(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, err := chartutil.Create("orders", "."); err != nil {
		t.Fatal(err)
	}
	out, _, err := execute("", "lint", "--chart", "orders")
	if err != nil || !strings.Contains(out, "orders/templates/deployment.yaml (rendered):") {
		t.Errorf("lint: %v\n%s", err, out)
	}
	if _, _, err := execute("", "init", "--chart", "orders", "--set", "image.tag=v7", "--set", "db.password=hunter22", "--out", "ci/s.yaml"); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile("ci/s.yaml"); strings.Contains(string(text), "hunter22") {
		t.Errorf("the password is in:\n%s", text)
	}
	scenario := loadOne(t, "ci/s.yaml")
	if err := scenario.Complete(scenarios.Flags{}); err != nil {
		t.Fatal(err)
	}
	plan, err := drill.NewPlan(scenario, &drill.Files{})
	if err != nil || plan.Target().Workload.Template().Spec.Containers[0].Image != "nginx:v7" {
		t.Fatalf("got %v: %v", plan, err)
	}
	scenario.Steps = []scenarios.Step{{Kind: scenarios.Upgrade, ByHelm: true, Chart: scenarios.Chart{Set: []string{"fullnameOverride=other"}}}}
	if _, err := drill.NewPlan(scenario, &drill.Files{}); err == nil || !strings.Contains(err.Error(), "would remove deployment/orders") {
		t.Errorf("an upgrade that renames the workload: %v", err)
	}
}

func TestScenarioFlagsSetDrainRateAndReplicas(t *testing.T) {
	parseFlags := func(args ...string) (scenario scenarios.Scenario) {
		var values scenarios.Flags
		flags := pflag.NewFlagSet("run", pflag.ContinueOnError)
		scenarioFlags(flags, &values)
		if err := flags.Parse(append(args, "-f", "k8s")); err != nil {
			t.Fatal(err)
		}
		if err := scenario.Complete(values); err != nil {
			t.Fatal(err)
		}
		return scenario
	}
	if s := parseFlags("--long", "10s", "--rate", "25", "--replicas", "6"); s.LongDuration != 10*time.Second || s.Classes[0].Rate != 25 || s.Replicas != 6 || s.SkipDrainCheck {
		t.Errorf("got %+v", s)
	}
	if s := parseFlags("--skip-drain-check"); !s.SkipDrainCheck {
		t.Errorf("got %+v", s)
	}
}
