//go:build e2e

package e2e

import (
	"context"
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A client that resends sees nothing wrong with this service: it exits on SIGTERM after a preStop
// sleep, so it cuts only requests on kept-alive connections.
func TestCutRequestsEqualTheServersCount(t *testing.T) {
	path := manifest(t, "exit-without-drain", "      labels: {app: app}", "      labels: {app: app, test: count}")
	ctx, cancel := context.WithCancel(t.Context())
	unfinished := countInLogs(ctx, "test=count", func(log string) int { return strings.Count(log, "start ") - strings.Count(log, "done ") })
	dir := t.TempDir()
	outcome := must(shared.Run(t.Context(), dir, "-f", path, "--long", "/slow?ms=500"))
	cancel()
	if outcome.String() != "fail: exit-without-drain" {
		t.Fatalf("got %s:\n%s", outcome, outcome.Output)
	}

	rows := must(csv.NewReader(strings.NewReader(read(dir, "requests.csv"))).ReadAll())
	pod, cause := slices.Index(rows[0], "pod"), slices.Index(rows[0], "cause")
	ours, theirs := map[string]int{}, map[string]int{}
	for _, row := range rows[1:] {
		if row[cause] == "exit-without-drain" {
			ours[row[pod]]++
		}
	}
	all := unfinished()
	for name := range ours {
		theirs[name] = all[name]
	}
	t.Logf("cut requests by pod: %v", ours)
	if len(ours) != 3 || !maps.Equal(ours, theirs) {
		t.Errorf("lastcall counts %v, and the servers' logs %v", ours, theirs)
	}
}

// countInLogs follows pods' logs. Once ctx has ended, its result gives the count for each pod.
func countInLogs(ctx context.Context, selector string, count func(log string) int) func() map[string]int {
	var (
		tasks  sync.WaitGroup
		mu     sync.Mutex
		counts = map[string]int{}
	)
	follow := func(pod *corev1.Pod) {
		stream, err := client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Follow: true}).Stream(ctx)
		if err != nil {
			return
		}
		defer stream.Close()
		log, _ := io.ReadAll(stream)
		mu.Lock()
		defer mu.Unlock()
		counts[pod.Name] = count(string(log))
	}
	pods := must(client.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{LabelSelector: selector}))
	tasks.Go(func() {
		followed := map[string]bool{}
		for event := range pods.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok && pod.Status.Phase == corev1.PodRunning && !followed[pod.Name] {
				followed[pod.Name] = true
				tasks.Go(func() { follow(pod) })
			}
		}
	})
	return func() map[string]int {
		tasks.Wait()
		return counts
	}
}
