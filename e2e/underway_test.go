//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/fixtures"
	"lastcall/timeline"
)

// underway is a run that has begun its first step.
type underway struct {
	*testing.T
	namespace string
	process   *os.Process
}

// finished is what a run left.
type finished struct {
	fixtures.Outcome
	*timeline.Recording
	state *os.ProcessState
}

// runMeddling runs lastcall, and calls meddle as its first step begins.
func runMeddling(t *testing.T, meddle func(underway), args ...string) (f finished) {
	t.Helper()
	dir := t.TempDir()
	if !strings.Contains(strings.Join(args, " "), "--context") {
		args = append(args, "--cluster", shared.Name)
	}
	run := exec.CommandContext(t.Context(), shared.Program, append([]string{"run", "--out", dir}, args...)...)
	run.Cancel = func() error { return run.Process.Signal(os.Interrupt) }
	said := must(run.StdoutPipe())
	run.Stderr = run.Stdout
	must(0, run.Start())
	var output strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(said, &output)); lines.Scan(); {
		if strings.Contains(lines.Text(), "Step 1 of") && meddle != nil {
			meddle(underway{t, namespaceSaid.FindStringSubmatch(output.String())[1], run.Process})
			meddle = nil
		}
	}
	_ = run.Wait()
	f.state, f.Status, f.Output = run.ProcessState, run.ProcessState.ExitCode(), output.String()
	if err := f.Read(dir); err != nil || meddle != nil {
		t.Fatalf("the run has no step or no result (%v):\n%s", err, f.Output)
	}
	file := must(os.Open(filepath.Join(dir, "recording.lastcall")))
	defer file.Close()
	f.Recording = must(timeline.Read(file))
	return f
}

func (u underway) pods(selector string) []corev1.Pod {
	return must(client.CoreV1().Pods(u.namespace).List(u.Context(), metav1.ListOptions{LabelSelector: selector})).Items
}

// awaitDeletion returns when one of the workload's pods has been told to go.
func (u underway) awaitDeletion() {
	for giveUp := time.Now().Add(2 * time.Minute); time.Now().Before(giveUp); time.Sleep(50 * time.Millisecond) {
		for _, pod := range u.pods("app=app") {
			if pod.DeletionTimestamp != nil {
				return
			}
		}
	}
	u.Fatal("no pod was deleted")
}

// surging gives a case some replicas, which are all replaced at once.
func surging(replicas int) string {
	return fmt.Sprintf("replicas: %d\n  strategy: {rollingUpdate: {maxSurge: 100%%, maxUnavailable: 0}}", replicas)
}

// scenarioFor writes a scenario beside a manifest.
func scenarioFor(manifest, text string) string {
	path := filepath.Join(filepath.Dir(manifest), "scenario.yaml")
	must(0, os.WriteFile(path, []byte("manifests: [app.yaml]\n"+text+"\n"), 0o644))
	return path
}

// loggingApp writes a healthy workload of two pods that log each request. Its check compares a
// run's records with the logs of the pods that it replaced.
func loggingApp(t *testing.T) (path string, check func(finished)) {
	label := strings.ToLower(t.Name()[:min(len(t.Name()), 40)])
	path = manifest(t, "healthy", "replicas: 3", surging(2),
		"      labels: {app: app}", "      labels: {app: app, test: "+label+"}", "          env:", "          args: [-log]\n          env:")
	ctx, cancel := context.WithCancel(t.Context())
	started := countInLogs(ctx, "test="+label, func(log string) int { return strings.Count(log, "start ") })
	return path, func(f finished) {
		t.Helper()
		cancel()
		ours, theirs, old := map[string]int{}, started(), 0
		for r := range f.Recording.Requests.All() {
			if r.Answered {
				ours[r.Backend]++
			}
		}
		for _, pod := range f.Pods {
			if pod.Revision == f.Pods[0].Revision {
				t.Logf("%s: %d requests in the recording, %d in its log", pod.Name, ours[pod.IP], theirs[pod.Name])
				if old++; ours[pod.IP] != theirs[pod.Name] || ours[pod.IP] == 0 {
					t.Fail()
				}
			}
		}
		if old != 2 {
			t.Errorf("the recording has %d old pods", old)
		}
	}
}
