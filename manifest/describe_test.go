package manifest

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"lastcall/timeline"
)

func TestDescribe(t *testing.T) {
	var spec corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte(`
initContainers:
  - {name: migrate, ports: [{name: gone, containerPort: 1}]}
  - name: proxy
    restartPolicy: Always
    ports: [{name: http, containerPort: 8080}]
    lifecycle: {preStop: {exec: {command: [sh, -c, "leave --token=abc; sleep 5"]}}}
containers:
  - name: app
    image: app:v1
    lifecycle: {preStop: {sleep: {seconds: 3}}}
    readinessProbe: {httpGet: {path: /healthz, port: 81}}
    livenessProbe: {tcpSocket: {port: 81}}
    startupProbe: {grpc: {port: 82}}
    resources: {limits: {memory: 64Mi}}
`), &spec); err != nil {
		t.Fatal(err)
	}
	want := []timeline.Container{
		{Name: "app", Image: "app:v1", Hook: "sleep 3 s", Sleep: 3 * time.Second, OnlySleeps: true,
			Readiness: "GET /healthz", Liveness: "TCP 81", Startup: "gRPC 82", MemoryLimit: "64Mi"},
		{Name: "proxy", Serves: true, Native: true, Hook: "exec: sh -c leave --token=[redacted]; sleep 5", Sleep: 5 * time.Second},
	}
	if diff := cmp.Diff(want, Describe(&spec, intstr.Parse("http"))); diff != "" {
		t.Error(diff)
	}
	if got := Describe(&spec, intstr.Parse("81")); !got[0].Serves || got[1].Serves {
		t.Errorf("an undeclared port should go to the first container: %+v", got)
	}
	for target, want := range map[string]int{"http": 8080, "81": 81, "gone": 0} {
		if got := PortOf(&spec, intstr.Parse(target)); got != want {
			t.Errorf("PortOf(%s) = %d, want %d", target, got, want)
		}
	}
}

func TestSleepIn(t *testing.T) {
	for script, want := range map[string]time.Duration{
		"/bin/sleep 10":                       10 * time.Second,
		"sleep 0.5 && quit; sleep 1m":         60500 * time.Millisecond,
		"sleep 2; while up; do sleep 1; done": 2 * time.Second,
		"# sleep 9\nquit":                     0,
		"sleep $DELAY":                        0,
		"usleep 500":                          0,
	} {
		if got := sleepIn([]string{"sh", "-c", script}); got != want {
			t.Errorf("%q: got %v, want %v", script, got, want)
		}
	}
}
