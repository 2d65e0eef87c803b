package drill

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"lastcall/lint"
	"lastcall/manifest"
)

// Target is the service under test.
func (p *Plan) Target() manifest.Target {
	return p.target
}

// Advice is what lint finds in the workload under test, if its manifests are at hand.
func (p *Plan) Advice() []lint.Finding {
	if p.Attach != "" {
		return nil
	}
	return slices.DeleteFunc(lint.Check(p.manifests), func(f lint.Finding) bool {
		return p.target.Workload == nil || f.Object != p.target.Workload.Ref()
	})
}

// Patched gives a copy of a plan that has a workload, with a strategic merge patch applied to its pod template.
func (p *Plan) Patched(patch map[string]any) (*Plan, error) {
	patched := *p
	patched.patches = slices.Concat(p.patches, []map[string]any{patch})
	var err error
	if patched.manifests, err = p.patchWorkload(p.manifests, patch); err != nil {
		return nil, err
	}
	patched.target.Workload, err = patched.manifests.Find(p.target.Workload.Ref())
	return &patched, err
}

// patchWorkload gives a copy of the set, with the patches applied to the workload under test.
func (p *Plan) patchWorkload(set manifest.Set, patches ...map[string]any) (manifest.Set, error) {
	set = slices.Clone(set)
	for _, patch := range patches {
		i := slices.IndexFunc(set, func(o manifest.Object) bool { return o.Ref() == p.target.Workload.Ref() })
		if i < 0 {
			return nil, fmt.Errorf("%s is no longer among the manifests", p.target.Workload.Ref())
		}
		set[i].Unstructured = set[i].DeepCopy()
		template, _, err := unstructured.NestedMap(set[i].Object, "spec", "template")
		if err != nil {
			return nil, err
		}
		if template, err = strategicpatch.StrategicMergeMapPatch(template, runtime.DeepCopyJSON(patch), corev1.PodTemplateSpec{}); err != nil {
			return nil, err
		}
		if err := unstructured.SetNestedMap(set[i].Object, template, "spec", "template"); err != nil {
			return nil, err
		}
	}
	return set, nil
}
