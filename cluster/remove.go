package cluster

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

const removeTimeout = 3 * time.Minute

// Remove deletes what the run made, and puts back what it changed.
func (n *Namespace) Remove(ctx context.Context) (err error) {
	if !n.Attached {
		err = n.removeNamespace(ctx)
	}
	for _, undo := range slices.Backward(n.undo) {
		err = errors.Join(err, undo(ctx))
	}
	return errors.Join(err, n.removeBelongings(ctx))
}

// removeNamespace leaves the fence up unless the pods are gone.
func (n *Namespace) removeNamespace(ctx context.Context) error {
	disposable, starting := n.Disposable(ctx, n.Name), false
	if n.fence != nil {
		n.fence.stop()
		starting = n.fence.starting(ctx)
	}
	if err := n.Client.CoreV1().Namespaces().Delete(ctx, n.Name, metav1.DeleteOptions{}); err != nil || disposable {
		return err
	}
	if err := n.awaitRemoval(ctx); err != nil || n.fence == nil {
		return err
	}
	n.fence.lower(ctx, starting)
	return nil
}

func (n *Namespace) awaitRemoval(ctx context.Context) error {
	return poll(ctx, removeTimeout, "the namespace "+n.Name+" to go", func(ctx context.Context) (bool, error) {
		if !n.foreign() {
			_ = n.sweep(ctx) // Kubernetes gets there too, more slowly
		}
		_, err := n.Client.CoreV1().Namespaces().Get(ctx, n.Name, metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	})
}

// sweep does the namespace controller's work without its waits or the pods' grace periods, and
// releases the namespace if that leaves it empty.
func (n *Namespace) sweep(ctx context.Context) error {
	lists, err := n.discovery.ServerPreferredNamespacedResources()
	if err != nil {
		return err
	}
	resources, err := discovery.GroupVersionResources(
		discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "deletecollection"}}, lists))
	if err != nil {
		return err
	}
	// These are the core group's events again.
	delete(resources, schema.GroupVersionResource{Group: "events.k8s.io", Version: "v1", Resource: "events"})
	var (
		group errgroup.Group
		left  atomic.Bool
	)
	for resource := range resources {
		group.Go(func() error {
			objects := n.dynamic.Resource(resource).Namespace(n.Name)
			for deleted := false; ; deleted = true {
				list, err := objects.List(ctx, metav1.ListOptions{Limit: 1})
				if err != nil || len(list.Items) == 0 {
					return err
				}
				if deleted {
					left.Store(true)
					return nil
				}
				if err := objects.DeleteCollection(ctx, *metav1.NewDeleteOptions(0), metav1.ListOptions{}); err != nil {
					return err
				}
			}
		})
	}
	if err := group.Wait(); err != nil || left.Load() {
		return err
	}
	space, err := n.Client.CoreV1().Namespaces().Get(ctx, n.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	space.Spec.Finalizers = nil
	_, err = n.Client.CoreV1().Namespaces().Finalize(ctx, space, metav1.UpdateOptions{})
	return err
}
