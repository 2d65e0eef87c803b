package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/rest"

	"lastcall/cluster"
	"lastcall/manifest"
)

const (
	deployment  = "Deployment"
	statefulSet = "StatefulSet"
	daemonSet   = "DaemonSet"
)

// Workload is a Deployment, StatefulSet or DaemonSet in the run's namespace.
type Workload struct {
	namespace  *cluster.Namespace
	kind, name string
}

// NewWorkload refers to an object that has been applied.
func NewWorkload(namespace *cluster.Namespace, object *manifest.Object) *Workload {
	return &Workload{namespace, object.GetKind(), object.GetName()}
}

// Status is a workload as its controller sees it.
type Status struct {
	UID      types.UID
	Pod      corev1.PodSpec
	Replicas int
	// Complete says that every pod is up to date and available. Old ones may still be stopping.
	Complete       bool
	Strategy       string
	MaxUnavailable int
}

// Status asks the cluster.
func (w *Workload) Status(ctx context.Context) (Status, error) {
	apps, get := w.namespace.Client.AppsV1(), metav1.GetOptions{}
	switch w.kind {
	case deployment:
		d, err := apps.Deployments(w.namespace.Name).Get(ctx, w.name, get)
		if err != nil {
			return Status{}, err
		}
		return deploymentStatus(d), nil
	case statefulSet:
		s, err := apps.StatefulSets(w.namespace.Name).Get(ctx, w.name, get)
		if err != nil {
			return Status{}, err
		}
		return statefulSetStatus(s), nil
	}
	d, err := apps.DaemonSets(w.namespace.Name).Get(ctx, w.name, get)
	if err != nil {
		return Status{}, err
	}
	return daemonSetStatus(d), nil
}

// awaitComplete gives ErrBlocked, with that reason, if the workload is not complete in time.
func (w *Workload) awaitComplete(ctx context.Context, timeout time.Duration, why string) error {
	return await(ctx, timeout, func() (string, error) {
		if status, err := w.Status(ctx); status.Complete || err != nil {
			return "", err
		}
		return why, nil
	})
}

func deploymentStatus(d *appsv1.Deployment) Status {
	want, has := *d.Spec.Replicas, d.Status
	status := Status{
		UID: d.UID, Pod: d.Spec.Template.Spec, Replicas: int(want), Strategy: string(d.Spec.Strategy.Type), MaxUnavailable: int(want),
		Complete: has.ObservedGeneration >= d.Generation && has.Replicas == want && has.UpdatedReplicas == want && has.AvailableReplicas == want,
	}
	if rolling := d.Spec.Strategy.RollingUpdate; rolling != nil {
		status.MaxUnavailable = scaled(rolling.MaxUnavailable, want, false)
	}
	return status
}

func statefulSetStatus(s *appsv1.StatefulSet) Status {
	want, has, strategy := *s.Spec.Replicas, s.Status, s.Spec.UpdateStrategy
	toUpdate := want
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		toUpdate = 0
	} else if strategy.RollingUpdate != nil {
		toUpdate -= *cmp.Or(strategy.RollingUpdate.Partition, new(int32))
	}
	return Status{
		UID: s.UID, Pod: s.Spec.Template.Spec, Replicas: int(want), Strategy: string(strategy.Type), MaxUnavailable: 1,
		Complete: has.ObservedGeneration >= s.Generation && has.Replicas == want && has.UpdatedReplicas >= toUpdate && has.AvailableReplicas == want,
	}
}

func daemonSetStatus(d *appsv1.DaemonSet) Status {
	want, has, strategy := d.Status.DesiredNumberScheduled, d.Status, d.Spec.UpdateStrategy
	status := Status{
		UID: d.UID, Pod: d.Spec.Template.Spec, Replicas: int(want), Strategy: string(strategy.Type),
		Complete: has.ObservedGeneration >= d.Generation && want > 0 && has.NumberAvailable == want &&
			(has.UpdatedNumberScheduled == want || strategy.Type == appsv1.OnDeleteDaemonSetStrategyType),
	}
	if strategy.RollingUpdate != nil {
		status.MaxUnavailable = scaled(strategy.RollingUpdate.MaxUnavailable, want, true)
	}
	return status
}

func scaled(value *intstr.IntOrString, total int32, roundUp bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(value, int(total), roundUp) // the API server has validated it
	return n
}

// object is a JSON object.
type object = map[string]any

func (w *Workload) at(request *rest.Request) *rest.Request {
	return request.Namespace(w.namespace.Name).Resource(strings.ToLower(w.kind) + "s").Name(w.name)
}

// read keeps the fields that this program's types lack.
func (w *Workload) read(ctx context.Context) (*manifest.Object, error) {
	body, err := w.at(w.namespace.Client.AppsV1().RESTClient().Get()).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var live unstructured.Unstructured
	err = live.UnmarshalJSON(body)
	return new(manifest.Live(&live)), err
}

func (w *Workload) patch(ctx context.Context, kind types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	// An interrupted request could take effect after the clean-up has looked.
	err = w.at(w.namespace.Client.AppsV1().RESTClient().Patch(kind)).Body(body).Timeout(time.Minute).Do(context.WithoutCancel(ctx)).Error()
	if err != nil {
		return fmt.Errorf("changing %s/%s: %w", strings.ToLower(w.kind), w.name, err)
	}
	return nil
}

func (w *Workload) patchTemplate(ctx context.Context, template object) error {
	return w.patch(ctx, types.StrategicMergePatchType, object{"spec": object{"template": template}})
}

// Patience is how long a rollout may go without progress: limit, unless the workload sets less.
func Patience(workload *manifest.Object, limit time.Duration) time.Duration {
	return min(limit, cmp.Or(specSeconds(workload, "progressDeadlineSeconds"), limit))
}

// specSeconds is zero if the field is not set, or there is no workload.
func specSeconds(workload *manifest.Object, name string) time.Duration {
	if workload == nil {
		return 0
	}
	seconds, _ := field(workload, "spec", name).(int64)
	return time.Duration(seconds) * time.Second
}

func field(o *manifest.Object, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	return value
}
