//go:build e2e

package e2e

import (
	"cmp"
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func TestProductionKustomization(t *testing.T) {
	outcome := must(shared.Run(t.Context(), t.TempDir(), "-k", "testdata/production", "--port", "http"))
	if outcome.Verdict != "pass" {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
	wantAll(t, outcome.Output, "Moved the objects of namespace shop", "Skipped horizontalpodautoscaler/orders", "replicas of deployment/orders to 2",
		"Skipped servicemonitor/orders", "Lowered the memory request", "anti-affinity of deployment/orders from required to preferred",
		"Removed the nodeSelector", "to ScheduleAnyway", "priorityClassName business-critical", "Removed sessionAffinity",
		"from LoadBalancer to ClusterIP", "Added networkpolicy/lastcall-admit")
}

func TestTheScenarioThatInitWrites(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(manifest(t, "healthy", "replicas: 3", "replicas: 1"))
	must(0, os.Remove(filepath.Join(dir, "scenario.yaml")))
	scenario := filepath.Join(t.TempDir(), "lastcall.yaml")
	must(exec.Command(shared.Program, "init", "-f", dir, "--out", scenario).Output())
	wantAll(t, string(must(os.ReadFile(scenario))), "\n# requests:\n", "\n# long: 10s\n")
	if outcome := must(shared.Run(t.Context(), t.TempDir(), scenario)); outcome.Verdict != "pass" || outcome.Requests.OK == 0 {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
}

// archiveOnPort80 saves the fixture under a name that no engine has, listening where helm create's chart expects.
func archiveOnPort80(t *testing.T, tag string) string {
	saved, path := filepath.Join(t.TempDir(), "saved.tar"), filepath.Join(t.TempDir(), "image.tar")
	must(exec.Command(cmp.Or(os.Getenv("KIND_EXPERIMENTAL_PROVIDER"), "docker"), "save", "-o", saved, "lastcall-fixture:latest").Output())
	image := must(tarball.ImageFromPath(saved, nil))
	config := must(image.ConfigFile()).Config
	config.Cmd = []string{"-listen", ":80"}
	must(0, tarball.WriteToFile(path, must(name.NewTag(tag)), must(mutate.Config(image, config))))
	return path
}

// The chart has no preStop hook, so whether it loses a request is a race.
func TestTheChartThatHelmCreates(t *testing.T) {
	outcome := must(shared.Run(t.Context(), t.TempDir(), "--chart", must(chartutil.Create("web", t.TempDir())),
		"--set", "image.repository=lastcall-archived,image.tag=v1", "--image-archive", archiveOnPort80(t, "lastcall-archived:v1")))
	if got := outcome.String(); got != "pass" && got != "fail: endpoint-removal-race" || outcome.Requests.OK == 0 {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
	wantAll(t, outcome.Output, "Skipped pod/web-test-connection")
	checkNothingLeft(t, outcome.Output)
}

// watchRelease notes the revisions that Helm stores for a release, and the hooks that it makes, until stop is called.
func watchRelease(t *testing.T, release string) (stop func() []string) {
	ctx, cancel := context.WithCancel(t.Context())
	seen, done := map[string]bool{}, make(chan struct{})
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
			if secrets, err := client.CoreV1().Secrets("").List(ctx, metav1.ListOptions{LabelSelector: "name=" + release}); err == nil {
				for _, secret := range secrets.Items {
					seen[secret.Name] = true
				}
			}
		}
	}()
	return func() []string {
		cancel()
		<-done
		return slices.Sorted(maps.Keys(seen))
	}
}

// The new release prints its secrets, of which the chart makes one up, and ignores SIGTERM. So the fault shows in the rollback.
func TestHelmUpgradeAndRollback(t *testing.T) {
	t.Parallel()
	const password = "correct-horse-battery"
	dir, stop := t.TempDir(), watchRelease(t, "orders")
	outcome := must(shared.Run(t.Context(), dir, "testdata/helm/scenario.yaml", "--set", "password="+password))
	wantAll(t, strings.Join(stop(), " "), "orders.v1", "orders.v2", "orders.v3", "pre-upgrade-hook", "post-rollback-hook")
	if outcome.String() != "fail: signal-ignored" || len(outcome.Findings[0].Pods) != 1 {
		t.Fatalf("got %s:\n%s", outcome, outcome.Output)
	}
	wantAll(t, outcome.Output, "a Helm upgrade", "a Helm rollback", "Skipped servicemonitor/orders")
	all := strings.Join(slices.Collect(maps.Values(outputsOf(dir, outcome.Output))), "\n")
	if leak := regexp.MustCompile(password + `|made-up-\w+`).FindString(all); leak != "" || !strings.Contains(all, "using [redacted] and [redacted]") {
		t.Errorf("the pod's log is missing, or %q is in the output", leak)
	}
}
