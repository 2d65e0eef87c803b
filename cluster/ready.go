package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	pollInterval = 100 * time.Millisecond
	startTimeout = 3 * time.Minute
)

// poll waits for a condition. An error from it counts as not yet, and is named if time runs out.
func poll(ctx context.Context, timeout time.Duration, what string, holds func(context.Context) (bool, error)) error {
	var last error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(ctx context.Context) (done bool, _ error) {
		done, last = holds(ctx)
		return done && last == nil, nil
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case last != nil && !wait.Interrupted(last):
		return fmt.Errorf("gave up waiting for %s after %s: %w", what, timeout, last)
	}
	return fmt.Errorf("gave up waiting for %s after %s", what, timeout)
}

func (c *Cluster) awaitAPIServer(ctx context.Context) error {
	return poll(ctx, APIPatience, "the API server", func(ctx context.Context) (bool, error) {
		return true, c.Client.CoreV1().RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// awaitNodes waits for what kind does not: every node ready for pods.
func (c *Cluster) awaitNodes(ctx context.Context) error {
	return poll(ctx, startTimeout, "the cluster's nodes", func(ctx context.Context) (bool, error) {
		nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
		if err != nil || len(nodes.Items) < len(c.kind.nodes) || slices.ContainsFunc(nodes.Items, notReady) {
			return false, err
		}
		c.Nodes = nodes.Items
		return true, nil
	})
}

// AwaitRouting waits until kube-proxy runs on every node of a kind cluster. Pods can start before that.
func (c *Cluster) AwaitRouting(ctx context.Context) error {
	if c.foreign() {
		return nil
	}
	return poll(ctx, startTimeout, "kube-proxy", func(ctx context.Context) (bool, error) {
		proxies, err := c.Client.AppsV1().DaemonSets(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{LabelSelector: "k8s-app=kube-proxy"})
		return err == nil && !slices.ContainsFunc(proxies.Items, func(set appsv1.DaemonSet) bool {
			return set.Status.ObservedGeneration < set.Generation || int(min(set.Status.NumberReady, set.Status.UpdatedNumberScheduled)) < len(c.Nodes)
		}), err
	})
}

func notReady(node corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnschedulable && !node.Spec.Unschedulable
	}) || !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

// AwaitDNS waits until a kind cluster resolves names, which is some seconds after it takes pods.
func (c *Cluster) AwaitDNS(ctx context.Context) error {
	if err := c.AwaitRouting(ctx); err != nil || c.foreign() {
		return err
	}
	return poll(ctx, startTimeout, "the cluster's DNS", func(ctx context.Context) (bool, error) {
		servers, err := c.Client.AppsV1().Deployments(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{LabelSelector: "k8s-app=kube-dns"})
		return err == nil && (len(servers.Items) == 0 || servers.Items[0].Status.ReadyReplicas > 0), err
	})
}
