package manifest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"
)

// roomOf has nodes of 2 cores and 4 GiB.
func roomOf(nodes int64) *Room {
	amounts := func(n int64) corev1.ResourceList {
		return corev1.ResourceList{"cpu": *resource.NewQuantity(2*n, resource.DecimalSI), "memory": *resource.NewQuantity(4<<30*n, resource.BinarySI)}
	}
	room := &Room{Free: amounts(nodes), StorageClasses: []string{"standard"}}
	for i := range nodes {
		room.Nodes = append(room.Nodes, corev1.Node{
			Labels: map[string]string{"host": fmt.Sprint(i), "os": "linux"},
			Status: corev1.NodeStatus{Allocatable: amounts(1)},
		})
	}
	return room
}

func replicated(replicas int, pod, container string) string {
	return object("apps/v1", "Deployment", "a", fmt.Sprintf("spec: {replicas: %d, template: {spec: {containers: [{name: c, %s}], %s}}}", replicas, container, pod))
}

func fitted(t *testing.T, room *Room, text string) (Set, []string) {
	t.Helper()
	set := mustRead(t, text)
	if err := room.Reserve(set, 0, ReplicaOptions{}); err != nil {
		t.Fatal(err)
	}
	return set.Adapt(Options{Namespace: "run", Room: room})
}

func TestFit(t *testing.T) {
	const apart = "affinity: {podAntiAffinity: {" + required + ": [{topologyKey: host}]}}"
	spread := func(key string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " + key + ", whenUnsatisfiable: DoNotSchedule}]"
	}
	claim := func(class string) string {
		return object("v1", "PersistentVolumeClaim", "c", "spec: {storageClassName: "+class+"}")
	}
	for name, c := range map[string]struct {
		nodes    int64
		in, want string // want is empty where nothing is to change
	}{
		"requests that fit":    {1, replicated(2, "", "resources: {requests: {cpu: 500m}}"), ""},
		"no room to roll":      {1, replicated(2, "", "resources: {requests: {cpu: 1, memory: 1Gi}}"), `"requests":{"cpu":"250m","memory":"1Gi"}`},
		"a limit alone":        {1, replicated(1, "", "resources: {limits: {memory: 8Gi}}"), `{"limits":{"memory":"8Gi"},"requests":{"memory":"1Gi"}}`},
		"larger than any node": {8, replicated(1, "", "resources: {requests: {cpu: 4}}"), `{"cpu":"1"}`},
		"a node to spare":      {3, replicated(2, apart, ""), ""},
		"no node to spare":     {2, replicated(2, apart, ""), `{"podAntiAffinity":{"` + preferred + `":[{"podAffinityTerm":{"topologyKey":"host"},"weight":100}]}}`},
		"a node is selected":   {1, replicated(1, "nodeSelector: {os: linux}", ""), ""},
		"no node is selected":  {1, replicated(1, "nodeSelector: {pool: web}", ""), `"spec":{"containers":[{"name":"c"}]}`},
		"spread over hosts":    {1, replicated(3, spread("host"), ""), ""},
		"spread over zones":    {1, replicated(3, spread("zone"), ""), "ScheduleAnyway"},
		"no such priority":     {1, replicated(1, "priorityClassName: high", ""), `"spec":{"containers":[{"name":"c"}]}`},
		"its own priority":     {1, object("scheduling.k8s.io/v1", "PriorityClass", "high", "") + replicated(1, "priorityClassName: high", ""), ""},
		"no such storage":      {1, claim("gp3"), `"spec":{}`},
		"known storage":        {1, claim("standard"), ""},
	} {
		set, changes := fitted(t, roomOf(c.nodes), c.in)
		got, _ := json.Marshal(set[0].Object)
		if !strings.Contains(string(got), c.want) || len(changes) != min(1, len(c.want)) {
			t.Errorf("%s: got %s and %q", name, got, changes)
		}
	}
}

func TestReserveRefusesWhatNoNodeHas(t *testing.T) {
	err := roomOf(1).Reserve(mustRead(t, replicated(1, "", "resources: {limits: {nvidia.com/gpu: 1}}")), 0, ReplicaOptions{})
	wantError(t, err, "stdin:1: deployment/a asks for 1 of nvidia.com/gpu", "--context")
}

func TestFittedPodsCanRoll(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		replicas, asked := rapid.IntRange(1, 100).Draw(r, "replicas"), rapid.Int64Range(1, 64_000).Draw(r, "millicores")
		set, _ := fitted(t, roomOf(1), replicated(replicas, "", fmt.Sprintf("resources: {requests: {cpu: %dm}}", asked)))
		if got := set[0].Template().Spec.Containers[0].Resources.Requests.Cpu().MilliValue(); got < 1 || got > asked || 2*int64(replicas)*got > 2000 {
			r.Fatalf("each pod asks for %dm", got)
		}
	})
}
