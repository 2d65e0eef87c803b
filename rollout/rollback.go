package rollout

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"lastcall/scenarios"
)

// rollback does what kubectl rollout undo does: it puts back the pod template before this one.
func (s *Stage) rollback(scenarios.Step) (Disruption, error) {
	return Disruption{Label: "a rollback", Act: func(ctx context.Context) error {
		status, err := s.Workload.Status(ctx)
		if err != nil {
			return err
		}
		history, kind := s.controllerHistory, types.StrategicMergePatchType
		if s.Workload.kind == deployment {
			history, kind = s.deploymentHistory, types.JSONPatchType
		}
		patches, err := history(ctx, &metav1.ObjectMeta{UID: status.UID})
		if err != nil {
			return err
		}
		revisions := slices.Sorted(maps.Keys(patches))
		if len(revisions) < 2 {
			return errors.New("there is no earlier revision to roll back to")
		}
		return s.Workload.patch(ctx, kind, patches[revisions[len(revisions)-2]])
	}}, nil
}

// deploymentHistory gives, for each revision, the patch that returns to it.
func (s *Stage) deploymentHistory(ctx context.Context, owner metav1.Object) (map[int64]any, error) {
	sets, err := s.Namespace.Client.AppsV1().ReplicaSets(s.Namespace.Name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	patches := map[int64]any{}
	for _, set := range sets.Items {
		revision, err := strconv.ParseInt(set.Annotations["deployment.kubernetes.io/revision"], 10, 64)
		if err == nil && metav1.IsControlledBy(&set, owner) {
			delete(set.Spec.Template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
			patches[revision] = []object{{"op": "replace", "path": "/spec/template", "value": set.Spec.Template}}
		}
	}
	return patches, nil
}

func (s *Stage) controllerHistory(ctx context.Context, owner metav1.Object) (map[int64]any, error) {
	revisions, err := s.Namespace.Client.AppsV1().ControllerRevisions(s.Namespace.Name).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	patches := map[int64]any{}
	for _, revision := range revisions.Items {
		if metav1.IsControlledBy(&revision, owner) {
			patches[revision.Revision] = revision.Data
		}
	}
	return patches, nil
}
