//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/cluster"
	"lastcall/fixtures"
)

const (
	restricted = "pod-security.kubernetes.io/enforce"
	slowly     = "/slow?ms=3000"
)

// liveNamespace has the service of live.yaml, beside a pod that never starts.
func liveNamespace(t *testing.T) string {
	c := must(cluster.Open(t.Context(), cluster.Options{Name: shared.Name}, func(string) {}))
	must(c.SideLoad(t.Context(), []string{"lastcall-fixture:latest"}, nil))
	name := must(client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{GenerateName: "shop-"}, metav1.CreateOptions{})).Name
	t.Cleanup(func() { asAdmin(t, "", "delete", "namespace", name, "--wait=false") })
	asAdmin(t, "", "-n", name, "apply", "-f", "testdata/live.yaml")
	asAdmin(t, "", "-n", name, "create", "rolebinding", "lastcall-attach", "--clusterrole=lastcall-attach", "--serviceaccount=lastcall:lastcall-attach")
	asAdmin(t, "", "-n", name, "create", "role", "roll-orders", "--verb=get,patch", "--resource=deployments", "--resource-name=orders")
	asAdmin(t, "", "-n", name, "create", "rolebinding", "roll-orders", "--role=roll-orders", "--serviceaccount=lastcall:lastcall-attach")
	asAdmin(t, "", "-n", name, "rollout", "status", "deployment/orders", "--timeout=2m")
	asAdmin(t, "", "-n", name, "run", "bystander", "--image=absent", "--image-pull-policy=Never")
	asAdmin(t, "", "label", "namespace", name, restricted+"=restricted")
	return name
}

func checkLacksTracking(t *testing.T, outcome fixtures.Outcome, dir string) {
	t.Helper()
	if outcome.String() != "fail: exit-without-drain" || !strings.Contains(read(dir, "result.json"), "Pod Security level admits no pod") {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
}

func TestAttachingInARestrictedNamespace(t *testing.T) {
	t.Parallel()
	shipAccounts(t)
	namespace, account := liveNamespace(t), kubeconfigOf(t, "lastcall-attach")
	orders := func() *appsv1.Deployment {
		return must(client.AppsV1().Deployments(namespace).Get(t.Context(), "orders", metav1.GetOptions{}))
	}
	checkAsItWas := func(before *appsv1.Deployment, output string) {
		t.Helper()
		if diff := cmp.Diff(before.Spec, orders().Spec); diff != "" {
			t.Errorf("the workload has changed: %s\n%s", diff, output)
		}
		pods := asAdmin(t, "", "-n", namespace, "get", "pods,secrets,networkpolicies", "-o", "name")
		if strings.Contains(pods, "lastcall") || !strings.Contains(pods, "bystander") {
			t.Errorf("the namespace has:\n%s", pods)
		}
	}
	attach, before := []string{"--attach", namespace + "/orders", "--allow", "deployment/orders"}, orders()
	guest := fixtures.Cluster{Program: shared.Program}

	checkUntouched(t, runAsGuest(t, account, attach[:2]...), "--allow deployment/orders")
	checkUntouched(t, runAsGuest(t, account, "--attach", "default/orders"), "may not")
	checkUntouched(t, must(guest.Do(t.Context(), "tune", t.TempDir(), throughContext(account, attach...)...)), "does not attach")
	checkAsItWas(before, "")

	dir := t.TempDir()
	outcome := must(guest.Run(t.Context(), dir, throughContext(account, attach...)...))
	checkLacksTracking(t, outcome, dir)
	if requests := read(dir, "requests.csv"); !strings.Contains(requests, ",partial-body") || strings.Contains(requests, ",burst") {
		t.Error("an attached workload must get partial requests, and no burst")
	}
	for _, file := range must(os.ReadDir(dir)) {
		if strings.Contains(outcome.Output+read(dir, file.Name()), "s3cr3t") {
			t.Errorf("the pod's secret is in %s, or was printed", file.Name())
		}
	}
	if before.Spec.Template.Annotations = orders().Spec.Template.Annotations; len(before.Spec.Template.Annotations) != 1 ||
		!strings.Contains(outcome.Output, "Leaving the annotation") {
		t.Errorf("the annotations are %v:\n%s", before.Spec.Template.Annotations, outcome.Output)
	}
	checkAsItWas(before, outcome.Output)

	scenario := filepath.Join(t.TempDir(), "change.yaml")
	must(0, os.WriteFile(scenario, []byte("steps:\n  - scale: 3\n  - image: lastcall.invalid/absent:1\n"), 0o644))
	run := launchAsGuest(t, account, slices.Concat(attach[:4], []string{scenario})...).await("Step 2")
	asAdmin(t, "", "-n", namespace, "wait", "deployment/orders", "--for=jsonpath={.spec.template.spec.containers[0].image}=lastcall.invalid/absent:1")
	output := run.stop(syscall.SIGINT)
	if !strings.Contains(output, "Putting back the template") || !strings.Contains(output, "Putting back the replicas") {
		t.Errorf("it does not say what it put back:\n%s", output)
	}
	checkAsItWas(before, output)
}
