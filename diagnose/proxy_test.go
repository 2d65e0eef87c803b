package diagnose

import (
	"slices"
	"testing"
)

// These are real runs through nginx. In the first it keeps the pods' addresses from its start, and
// in the second it uses the Service of pods that have no preStop hook.
func TestAProxysErrorsAreTiedToOldPods(t *testing.T) {
	for name, cause := range map[string]string{"proxy-stale": "stale-route", "proxy-race": "endpoint-removal-race"} {
		result := Judge(load(t, name))
		if lost := result.Requests; !slices.Equal(causes(result), []string{cause}) || lost.LostWithPod != lost.Lost || !result.PodsInferred {
			t.Errorf("%s: got %v and %+v", name, causes(result), lost)
		}
		for _, p := range result.Pods {
			if (p.Role == "old") != (p.Requests.Lost > 0) {
				t.Errorf("%s: the %s pod %s lost %d", name, p.Role, p.Name, p.Requests.Lost)
			}
		}
	}
}

// The service was healthy, but the machine stalled, and nginx then reset connections.
func TestAFloodedProxyIsNotTheServicesFault(t *testing.T) {
	if result := Judge(load(t, "proxy-flooded")); result.Verdict != Inconclusive || !slices.Contains(result.Reasons, starvedDoubt) {
		t.Errorf("got %s %v", result.Verdict, causes(result))
	}
}
