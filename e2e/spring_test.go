//go:build e2e && spring

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/diagnose"
)

func springExample(name string) string {
	return filepath.Join("..", "scenarios", "examples", "spring", name+".yaml")
}

func TestSpringTuneMends(t *testing.T) {
	for name, setting := range map[string]string{"no-prestop": "sleep:", "short-grace": "terminationGracePeriodSeconds:", "nacos-short-wait": "deregister; sleep "} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if status, _ := tune(t, dir, springExample(name)); status != 0 {
				t.Fatalf("got status %d", status)
			}
			if patch := read(dir, "patch.yaml"); !strings.Contains(patch, setting) {
				t.Errorf("got the patch:\n%s", patch)
			}
		})
	}
}

func TestSpringTuneCannotMendRemovalInDestroy(t *testing.T) {
	status, output := tune(t, t.TempDir(), springExample("nacos-destroy"))
	if status != 1 || !strings.Contains(strings.Join(strings.Fields(output), " "), "A sleep alone cannot help") {
		t.Errorf("got status %d", status)
	}
}

func TestSpringRemovalIsTimed(t *testing.T) {
	for _, name := range []string{"nacos-destroy", "nacos-short-wait"} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			times := map[string]<-chan time.Time{
				"the app": logged(ctx, "app=orders", "deregistered from Nacos", 1),
				// Nacos logs the old pod's registration, the new one's, and then the removal, in the same words.
				"Nacos": logged(ctx, "app=nacos", "|InstanceRequest|ok", 3),
			}
			dir := t.TempDir()
			outcome := must(shared.Run(ctx, dir, springExample(name)))
			cancel()
			var result diagnose.Result
			if err := json.Unmarshal([]byte(read(dir, "result.json")), &result); err != nil || result.Pods[0].DeregisteredMs == nil {
				t.Fatalf("the old pod has no removal: %v\n%s", err, outcome.Output)
			}
			seen := result.Started.Add(time.Duration(*result.Pods[0].DeregisteredMs * float64(time.Millisecond)))
			for who, at := range times {
				off := seen.Sub(<-at)
				if t.Logf("the removal was seen %s after %s logged it", off, who); off.Abs() > time.Second {
					t.Fail()
				}
			}
		})
	}
}

// logged gives the container runtime's time for the nth line with a text, in the log of the first
// pod to run with some labels, or the zero time.
func logged(ctx context.Context, labels, text string, nth int) <-chan time.Time {
	found := make(chan time.Time, 1)
	pods := must(client.CoreV1().Pods("").Watch(ctx, metav1.ListOptions{LabelSelector: labels, FieldSelector: "status.phase=Running"}))
	go func() {
		defer close(found)
		pod, ok := (<-pods.ResultChan()).Object.(*corev1.Pod)
		if pods.Stop(); !ok {
			return
		}
		log, err := client.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Follow: true, Timestamps: true}).Stream(ctx)
		if err != nil {
			return
		}
		defer log.Close()
		for lines := bufio.NewScanner(log); lines.Scan(); {
			stamp, line, _ := strings.Cut(lines.Text(), " ")
			if nth -= strings.Count(line, text); nth == 0 {
				found <- must(time.Parse(time.RFC3339Nano, stamp))
				return
			}
		}
	}()
	return found
}
