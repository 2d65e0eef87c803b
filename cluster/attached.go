package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/manifest"
)

// belongings is what a run has made in a namespace that is not its own.
type belongings struct {
	sync.Mutex
	objects []belonging
	removed bool
}

type belonging struct {
	resource string
	metav1.Object
}

// Attach gives a namespace of the user's to work in. Remove must follow.
func (c *Cluster) Attach(namespace string) *Namespace {
	n := c.namespace(namespace)
	n.Attached = true
	return n
}

// ReadLive gives a namespace's Services, and the workloads there that refs name as NAME or KIND/NAME.
func (c *Cluster) ReadLive(ctx context.Context, namespace string, refs ...string) (set manifest.Set, err error) {
	if err := c.checkRole(ctx, namespace, "lastcall-attach"); err != nil {
		return nil, err
	}
	for _, ref := range refs {
		workload, err := c.readWorkload(ctx, namespace, ref)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(set, func(o manifest.Object) bool { return o.Ref() == workload.Ref() }) {
			set = append(set, *workload)
		}
	}
	services, err := c.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("services")).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, service := range services.Items {
		set = append(set, manifest.Live(&service))
	}
	return set, nil
}

func (c *Cluster) readWorkload(ctx context.Context, namespace, ref string) (*manifest.Object, error) {
	var found manifest.Set
	name, forbidden := ref[strings.LastIndex(ref, "/")+1:], ""
	for _, resource := range []string{"deployments", "statefulsets", "daemonsets"} {
		object, err := c.dynamic.Resource(appsv1.SchemeGroupVersion.WithResource(resource)).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		switch {
		case err == nil:
			found = append(found, manifest.Live(object))
		case apierrors.IsForbidden(err):
			forbidden = " that the account may get"
		case !apierrors.IsNotFound(err):
			return nil, err
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the namespace %s has no Deployment, StatefulSet or DaemonSet named %q%s", namespace, name, forbidden)
	}
	return found.Find(ref)
}

// AwaitRest waits until none of a workload's pods is on its way out. It refuses a workload whose selector
// also takes in another's pods, which a step must not touch.
func (n *Namespace) AwaitRest(ctx context.Context, target manifest.Target) error {
	var pods *corev1.PodList
	err := poll(ctx, startTimeout, "pods that were deleted before the run to go", func(ctx context.Context) (_ bool, err error) {
		pods, err = n.Client.CoreV1().Pods(n.Name).List(ctx, metav1.ListOptions{LabelSelector: target.Selector.String()})
		return err == nil && !slices.ContainsFunc(pods.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil }), err
	})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		owner := metav1.GetControllerOf(&pod)
		// A ReplicaSet has its Deployment's name, and then the hash.
		its := owner != nil && strings.TrimSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]) == target.Workload.GetName()
		if !its && pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
			return fmt.Errorf("the selector of %s also matches the pod %s, which is not its own: test a copy with -f", target.Workload.Ref(), pod.Name)
		}
	}
	return nil
}

// create makes an object of the core group, in such a way that Remove deletes it.
func (n *Namespace) create(ctx context.Context, resource string, request func(context.Context) (metav1.Object, error)) error {
	if !n.Attached {
		_, err := request(ctx)
		return err
	}
	b := &n.belongings
	b.Lock()
	defer b.Unlock()
	if b.removed {
		return errors.New("the run is over")
	}
	// An interrupted request could make an object whose name is never heard.
	object, err := request(context.WithoutCancel(ctx))
	if err == nil {
		b.objects = append(b.objects, belonging{resource, object})
	}
	return err
}

func (n *Namespace) removeBelongings(ctx context.Context) error {
	b := &n.belongings
	b.Lock()
	defer b.Unlock()
	b.removed = true
	// Each is asked to go before any is waited for.
	return poll(ctx, removeTimeout, "lastcall's pods to go", func(ctx context.Context) (_ bool, failed error) {
		b.objects = slices.DeleteFunc(b.objects, func(o belonging) bool {
			err := n.dynamic.Resource(corev1.SchemeGroupVersion.WithResource(o.resource)).Namespace(n.Name).
				Delete(ctx, o.GetName(), *metav1.NewPreconditionDeleteOptions(string(o.GetUID())))
			if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
				return true
			}
			failed = errors.Join(failed, err)
			return false
		})
		return len(b.objects) == 0, failed
	})
}
