package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func formatWorkload(kind, name, spec string) string {
	return object("apps/v1", kind, name, "spec: {template: {metadata: {labels: {app: "+name+", tier: web}}, "+
		"spec: {containers: [{name: c, resources: {requests: {cpu: 300m}}}]}}, "+spec+"}")
}

func formatBudget(labels, setting string) string {
	return object("policy/v1", "PodDisruptionBudget", "b", "spec: {selector: {matchLabels: {"+labels+"}}, "+setting+"}")
}

var limitToThree = ReplicaOptions{WorkloadRef: "deployment/a", Limit: 3}

// adaptReplicas adapts text for a kind cluster.
func adaptReplicas(t *testing.T, options ReplicaOptions, text string) (Set, []string) {
	t.Helper()
	return mustRead(t, text).Adapt(Options{Namespace: "run", Room: roomOf(1), Replicas: options})
}

// encodeSpec returns the spec of the object ref as JSON, without its template and selector.
func encodeSpec(s Set, ref string) string {
	spec := at[fields](s[s.indexOfRef(ref)].DeepCopy().Object, "spec")
	remove(spec, "template", "selector")
	encoded, _ := json.Marshal(spec)
	return strings.ReplaceAll(string(encoded), `"`, "")
}

func TestReplicaLimitRescalesStrategy(t *testing.T) {
	for declared, expected := range map[string]string{
		"":                                      "maxUnavailable:1",
		"maxUnavailable: 25%":                   "maxUnavailable:1",
		"maxUnavailable: 3":                     "maxUnavailable:1",
		"maxUnavailable: 9":                     "maxUnavailable:2",
		"maxUnavailable: 10":                    "maxUnavailable:3",
		"maxUnavailable: 100%":                  "maxUnavailable:100%",
		"maxUnavailable: 5%":                    "maxUnavailable:5%",
		"maxSurge: 2, maxUnavailable: 0":        "maxSurge:1,maxUnavailable:0",
		"maxSurge: 100%, maxUnavailable: 0":     "maxSurge:100%,maxUnavailable:0",
		"maxSurge: 0, maxUnavailable: 10%":      "maxSurge:0,maxUnavailable:1",
		"maxSurge: 0, maxUnavailable: 5%":       "maxSurge:0,maxUnavailable:1",
		"maxSurge: 0, maxUnavailable: 0":        "maxSurge:0,maxUnavailable:0",
		"maxSurge: 2, maxUnavailable: 'plenty'": "maxSurge:2,maxUnavailable:plenty",
	} {
		set, _ := adaptReplicas(t, limitToThree, formatWorkload("Deployment", "a", "replicas: 10, strategy: {rollingUpdate: {"+declared+"}}"))
		if actual := encodeSpec(set, "deployment/a"); actual != "{replicas:3,strategy:{rollingUpdate:{"+expected+"}}}" {
			t.Errorf("%q: got %s, expected %s", declared, actual, expected)
		}
	}
}

func TestReplicaLimitRescalesBudget(t *testing.T) {
	workloads := formatWorkload("Deployment", "a", "replicas: 10") + formatWorkload("Deployment", "other", "replicas: 10")
	for _, c := range []struct{ labels, declared, expected string }{
		{"app: a", "minAvailable: 9", "minAvailable:2"},
		{"app: a", "minAvailable: 90%", "minAvailable:2"},
		{"app: a", "minAvailable: 10", "minAvailable:10"},
		{"app: a", "minAvailable: 95%", "minAvailable:95%"},
		{"app: a", "minAvailable: 3", "minAvailable:1"},
		{"app: a", "minAvailable: 1", "minAvailable:1"},
		{"app: a", "minAvailable: 0", "minAvailable:0"},
		{"app: a", "maxUnavailable: 0", "maxUnavailable:0"},
		{"app: a", "maxUnavailable: 3", "maxUnavailable:1"},
		{"app: a", "maxUnavailable: 80%", "maxUnavailable:2"},
		{"app: a", "maxUnavailable: 10", "maxUnavailable:10"},
		{"app: other", "minAvailable: 9", "minAvailable:9"},
		{"tier: web", "minAvailable: 19", "minAvailable:12"},
	} {
		set, _ := adaptReplicas(t, limitToThree, workloads+formatBudget(c.labels, c.declared))
		if actual := encodeSpec(set, "poddisruptionbudget/b"); actual != "{"+c.expected+"}" {
			t.Errorf("%+v: got %s", c, actual)
		}
		if actual := encodeSpec(set, "deployment/other"); actual != "{replicas:10}" {
			t.Errorf("the other workload became %s", actual)
		}
	}
}

func TestReplicaOptions(t *testing.T) {
	autoscaler := object("autoscaling/v2", "HorizontalPodAutoscaler", "h", "spec: {minReplicas: 8, scaleTargetRef: {kind: Deployment, name: a}}")
	const recreate = "strategy: {type: Recreate}"
	for name, c := range map[string]struct {
		kind, spec, others string
		count              int64
		expected, message  string
	}{
		"default strategy": {"Deployment", "replicas: 10", "", 0, "{replicas:3,strategy:{rollingUpdate:{maxUnavailable:1}}}",
			"Lowered the replicas of deployment/a from 10 to 3 (with maxUnavailable: 1), to fit the kind cluster; --replicas 10 tests all of them."},
		"within the limit":   {"Deployment", "replicas: 3", "", 0, "{replicas:3}", ""},
		"autoscaler minimum": {"Deployment", recreate, autoscaler, 0, "{replicas:3,strategy:{type:Recreate}}", "from 8 to 3, to fit"},
		"declared count":     {"Deployment", "replicas: 10", "", 10, "{replicas:10}", ""},
		"higher count":       {"Deployment", "replicas: 2", "", 6, "{replicas:6}", "from 2 to 6, as --replicas"},
		"below autoscaler":   {"Deployment", recreate, autoscaler, 5, "{replicas:5,strategy:{type:Recreate}}", "from 8 to 5"},
		"single replica": {"Deployment", "replicas: 10, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}", "", 1,
			"{replicas:1,strategy:{rollingUpdate:{maxSurge:1,maxUnavailable:0}}}", "from 10 to 1"},
		"StatefulSet": {"StatefulSet", "replicas: 10, updateStrategy: {rollingUpdate: {partition: 5, maxUnavailable: 4}}", "", 4,
			"{replicas:4,updateStrategy:{rollingUpdate:{maxUnavailable:2,partition:2}}}", "from 10 to 4"},
	} {
		options := ReplicaOptions{WorkloadRef: strings.ToLower(c.kind) + "/a", Count: c.count, Limit: 3}
		set, changes := adaptReplicas(t, options, formatWorkload(c.kind, "a", c.spec)+c.others)
		changes = slices.DeleteFunc(changes, func(change string) bool { return strings.HasPrefix(change, "Skipped") })
		if actual := encodeSpec(set, options.WorkloadRef); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", name, actual, c.expected)
		}
		if len(changes) != min(1, len(c.message)) || !strings.Contains(strings.Join(changes, ""), c.message) {
			t.Errorf("%s: got the changes %q, expected %q", name, changes, c.message)
		}
	}
}

func TestOnlyCountAppliesOnExternalCluster(t *testing.T) {
	for count, expected := range map[int64]int64{0: 10, 4: 4} {
		options := ReplicaOptions{WorkloadRef: "deployment/a", Count: count, Limit: 3}
		set, _ := mustRead(t, formatWorkload("Deployment", "a", "replicas: 10")).Adapt(Options{Namespace: "run", Replicas: options})
		if actual := set.Replicas(set[0]); actual != expected {
			t.Errorf("count %d: got %d replicas, expected %d", count, actual, expected)
		}
	}
}

func TestPartialUpgradeUsesDeployedObjects(t *testing.T) {
	workload := formatWorkload("Deployment", "a", "strategy: {type: Recreate}")
	options := limitToThree
	options.Deployed = mustRead(t, workload+object("autoscaling/v2", "HorizontalPodAutoscaler", "h", "spec: {minReplicas: 10, scaleTargetRef: {name: a}}"))
	set, _ := adaptReplicas(t, options, formatBudget("app: a", "minAvailable: 9"))
	if actual := encodeSpec(set, "poddisruptionbudget/b"); actual != "{minAvailable:2}" {
		t.Errorf("an upgrade of only the budget: got %s", actual)
	}
	if set, _ = adaptReplicas(t, options, workload); set.Replicas(set[0]) != 3 {
		t.Errorf("an upgrade of only the workload: got %s", encodeSpec(set, "deployment/a"))
	}
}

func TestReserveUsesEffectiveReplicas(t *testing.T) {
	room := roomOf(1)
	if err := room.Reserve(mustRead(t, formatWorkload("Deployment", "a", "replicas: 10")), 0, limitToThree); err != nil {
		t.Fatal(err)
	}
	if room.most != 3 || len(room.share) != 0 {
		t.Errorf("reserved %d pods with the request factors %v, expected 3 pods and no factor", room.most, room.share)
	}
}

func TestRescaledStrategyKeepsAvailability(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		from := rapid.Int64Range(4, 200).Draw(r, "from")
		to := rapid.Int64Range(1, from-1).Draw(r, "to")
		drawValue := func(label string, minimum int) string {
			return fmt.Sprint(rapid.IntRange(minimum, 100).Draw(r, label)) + rapid.SampledFrom([]string{"", "%"}).Draw(r, label+" unit")
		}
		text := formatWorkload("Deployment", "a", fmt.Sprintf("replicas: %d, strategy: {rollingUpdate: {maxSurge: %s, maxUnavailable: %s}}",
			from, drawValue("maxSurge", 0), drawValue("maxUnavailable", 1)))
		resolve := func(s Set, total int64) (surge, unavailable int64) {
			rollingUpdate := at[fields](s[0].Object, "spec", "strategy", "rollingUpdate")
			surge, _ = resolvePodCount(rollingUpdate["maxSurge"], total, true)
			unavailable, _ = resolvePodCount(rollingUpdate["maxUnavailable"], total, false)
			return surge, unavailable
		}
		adapted, _ := adaptReplicas(t, ReplicaOptions{WorkloadRef: "deployment/a", Count: to}, text)
		_, before := resolve(mustRead(t, text), from)
		if surge, after := resolve(adapted, to); (before >= from) != (after >= to) || surge+after == 0 {
			r.Fatalf("%d unavailable of %d became %d of %d, with a surge of %d", before, from, after, to, surge)
		}
	})
}
