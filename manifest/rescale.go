package manifest

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// defaultRollingUpdateValue is Kubernetes' default for a Deployment's maxSurge and maxUnavailable.
const defaultRollingUpdateValue = "25%"

// resolvePodCount converts an integer, or a percentage of total, to a number of pods. It returns false for any other value.
func resolvePodCount(value any, total int64, roundUp bool) (int64, bool) {
	switch value := value.(type) {
	case int64:
		return value, value >= 0
	case string:
		count, err := intstr.GetScaledValueFromIntOrPercent(new(intstr.FromString(value)), int(total), roundUp)
		return int64(count), err == nil && count >= 0
	}
	return 0, false
}

// rescale converts a count of the declared pods to a count of the pods under test. Zero maps to zero and all to
// all. Any other count maps to at least one and, if there are several pods, to fewer than all.
func (c replicaChange) rescale(count int64) int64 {
	switch {
	case count <= 0:
		return 0
	case count >= c.from:
		return c.to
	}
	proportional := int64(math.Round(float64(count*c.to) / float64(c.from)))
	return max(1, min(proportional, c.to-1))
}

// rescaleStrategy updates the rolling update parameters of workload, and returns the settings that it changed.
func (c replicaChange) rescaleStrategy(workload Object) []string {
	spec := at[fields](workload.Object, "spec")
	switch {
	case c.to >= c.from:
		return nil
	case workload.is("StatefulSet.apps"):
		return c.rescaleStatefulSetStrategy(at[fields](spec, "updateStrategy", "rollingUpdate"))
	case at[string](spec, "strategy", "type") == "Recreate":
		return nil
	}
	return c.rescaleDeploymentStrategy(spec)
}

func (c replicaChange) rescaleDeploymentStrategy(spec fields) (settings []string) {
	resolve := func(name string, total int64, roundUp bool) (int64, bool) {
		return resolvePodCount(cmp.Or[any](at[fields](spec, "strategy", "rollingUpdate")[name], defaultRollingUpdateValue), total, roundUp)
	}
	surge, surgeValid := resolve("maxSurge", c.from, true)
	unavailable, unavailableValid := resolve("maxUnavailable", c.from, false)
	roundedUp, _ := resolve("maxUnavailable", c.from, true)
	if !surgeValid || !unavailableValid || surge == 0 && roundedUp == 0 {
		return nil // the API server rejects the strategy, as it would in production
	}
	if surge == 0 {
		unavailable = max(1, unavailable) // as the Deployment controller does when both round to zero
	}
	newSurge, newUnavailable := c.rescale(surge), c.rescale(unavailable)
	if newUnavailable == c.to && unavailable < c.from {
		// A single replica stays available only if its replacement starts first.
		newSurge, newUnavailable = 1, 0
	}
	set := func(name string, count int64, roundUp bool) {
		if current, _ := resolve(name, c.to, roundUp); current != count {
			ensureMapping(ensureMapping(spec, "strategy"), "rollingUpdate")[name] = count
			settings = append(settings, fmt.Sprintf("%s: %d", name, count))
		}
	}
	set("maxSurge", newSurge, true)
	set("maxUnavailable", newUnavailable, false)
	return settings
}

func (c replicaChange) rescaleStatefulSetStrategy(rollingUpdate fields) (settings []string) {
	set := func(name string, count int64) {
		if rollingUpdate[name] != count {
			rollingUpdate[name] = count
			settings = append(settings, fmt.Sprintf("%s: %d", name, count))
		}
	}
	if unavailable, valid := resolvePodCount(rollingUpdate["maxUnavailable"], c.from, false); valid && unavailable > 0 {
		set("maxUnavailable", c.rescale(unavailable))
	}
	if partition := at[int64](rollingUpdate, "partition"); partition > 0 {
		set("partition", c.to-c.rescale(c.from-partition))
	}
	return settings
}

// rescaleBudget updates a PodDisruptionBudget that selects the workload's pods, and returns the changed setting, if any.
func (c replicaChange) rescaleBudget(budget Object) string {
	spec := at[fields](budget.Object, "spec")
	declared := at[fields](spec, "selector")
	selector, err := metav1.LabelSelectorAsSelector(new(as[metav1.LabelSelector](declared)))
	if c.to >= c.from || declared == nil || err != nil || !selector.Matches(c.workload.podLabels()) {
		return ""
	}
	var otherPods int64
	for _, other := range c.workloads {
		if other.Ref() != c.workload.Ref() && selector.Matches(other.podLabels()) {
			otherPods += c.workloads.Replicas(other)
		}
	}
	name := "maxUnavailable"
	if spec[name] == nil {
		name = "minAvailable"
	}
	// countEvictions returns how many of the workload's replicas the budget allows to be evicted at once.
	countEvictions := func(replicas int64) (int64, bool) {
		count, valid := resolvePodCount(spec[name], replicas+otherPods, true)
		if name == "minAvailable" {
			count = replicas + otherPods - count
		}
		return max(0, min(count, replicas)), valid
	}
	evictions, valid := countEvictions(c.from)
	count := c.rescale(evictions)
	if current, _ := countEvictions(c.to); !valid || current == count {
		return ""
	}
	if name == "minAvailable" {
		count = c.to + otherPods - count
	}
	spec[name] = count
	return fmt.Sprintf("%s: %d", name, count)
}

// ensureMapping returns the mapping under key, which it creates if it is missing.
func ensureMapping(parent fields, key string) fields {
	if at[fields](parent, key) == nil {
		parent[key] = fields{}
	}
	return at[fields](parent, key)
}

// formatSettings returns settings as a parenthesized suffix, or "" if there are none.
func formatSettings(settings []string) string {
	if len(settings) == 0 {
		return ""
	}
	return " (with " + strings.Join(settings, ", ") + ")"
}
