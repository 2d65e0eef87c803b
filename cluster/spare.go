package cluster

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
)

// spared gives, for each node, the addresses of the pods there that no run wants fenced.
func (f *nodeFence) spared(ctx context.Context, pods []corev1.Pod) map[string]string {
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return strings.Compare(a.Status.PodIP, b.Status.PodIP) })
	byNode := map[string]string{}
	for _, pod := range pods {
		// A pod that has ended still shows its address, which another may get.
		if phase := pod.Status.Phase; phase == corev1.PodSucceeded || phase == corev1.PodFailed || pod.Spec.HostNetwork || f.isFenced(ctx, pod.Namespace) {
			continue
		}
		for _, address := range pod.Status.PodIPs {
			byNode[pod.Spec.NodeName] += address.IP + " "
		}
	}
	return byNode
}

// isFenced says yes where it cannot tell.
func (f *nodeFence) isFenced(ctx context.Context, namespace string) bool {
	fenced, known := f.fencedSpaces[namespace]
	if known || !strings.HasPrefix(namespace, namespacePrefix) {
		return fenced
	}
	space, err := f.Client.CoreV1().Namespaces().Get(ctx, namespace, metav1.GetOptions{})
	if err != nil {
		return true
	}
	f.fencedSpaces[namespace] = space.Labels[fencedLabel] != ""
	return f.fencedSpaces[namespace]
}

// keepSparing brings the nodes up to date as pods come and go, until stop.
func (f *nodeFence) keepSparing(ctx context.Context, written map[string]string) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	changed := make(chan struct{}, 1)
	notify := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(f.Client.CoreV1().RESTClient(), "pods", "", fields.Everything()),
		ObjectType:    &corev1.Pod{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: notify, DeleteFunc: notify, UpdateFunc: func(_, pod any) { notify(pod) }},
	})
	go informer.RunWithContext(ctx)
	var sparing sync.WaitGroup
	f.stop = func() { cancel(); sparing.Wait() }
	sparing.Go(func() {
		for synced := cache.WaitForCacheSync(ctx.Done(), informer.HasSynced); synced; {
			var pods []corev1.Pod
			for _, pod := range store.List() {
				pods = append(pods, *pod.(*corev1.Pod))
			}
			spared := f.spared(ctx, pods)
			for _, node := range f.Nodes {
				// After a failure, the next change tries again.
				if want := spared[node.Name]; ctx.Err() == nil && want != written[node.Name] && f.onNode(ctx, node.Name, "spare", f.Name, want) == nil {
					written[node.Name] = want
				}
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	})
}
