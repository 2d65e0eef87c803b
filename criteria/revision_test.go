package criteria

import (
	"testing"

	"lastcall/scenarios"
	"lastcall/timeline"
)

func TestFindUntestedRevision(t *testing.T) {
	newPod := func(revision, image string) timeline.Pod {
		return timeline.Pod{Revision: revision, Containers: []timeline.Container{{Image: image}}}
	}
	first, restarted, updated, updatedAndRestarted := newPod("a", "v1"), newPod("b", "v1"), newPod("c", "v2"), newPod("d", "v2")
	for name, c := range map[string]struct {
		created    []CreatedPod
		terminated []timeline.Pod
		expected   string
	}{
		"restart":                          {[]CreatedPod{{restarted, scenarios.Restart}}, []timeline.Pod{first}, ""},
		"scale up":                         {[]CreatedPod{{first, scenarios.Scale}}, nil, ""},
		"upgrade that only adds replicas":  {[]CreatedPod{{first, scenarios.Upgrade}}, nil, ""},
		"upgrade with the same containers": {[]CreatedPod{{restarted, scenarios.Upgrade}}, []timeline.Pod{first}, "b"},
		"command that changes the image":   {[]CreatedPod{{updated, scenarios.Command}}, []timeline.Pod{first}, "c"},
		"image, then restart": {
			[]CreatedPod{{updated, scenarios.Image}, {updatedAndRestarted, scenarios.Restart}}, []timeline.Pod{first, updated}, ""},
		"image, then rollback": {[]CreatedPod{{updated, scenarios.Image}, {first, scenarios.Rollback}}, []timeline.Pod{first, updated}, ""},
		"image, then kill":     {[]CreatedPod{{updated, scenarios.Image}, {updated, scenarios.Kill}}, []timeline.Pod{first}, "c"},
	} {
		history := PodHistory{Initial: []timeline.Pod{first}, Created: c.created, Terminated: c.terminated}
		if revision, found := history.FindUntestedRevision(); revision != c.expected || found != (c.expected != "") {
			t.Errorf("%s: got %q and %t, expected %q", name, revision, found, c.expected)
		}
	}
}
