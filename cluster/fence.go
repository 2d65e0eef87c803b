package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

//go:embed fence.sh
var fenceScript string

// startingTime is how long after its deletion a pod that was being started may still start.
const startingTime = 2 * time.Second

// nodeFence is a run's share in the rules on the nodes of a kind cluster. Those are needed also where the
// cluster enforces NetworkPolicy, as kind's own network does so only once it has heard of a pod's address.
type nodeFence struct {
	*Namespace
	// stop ends the sparing of other pods.
	stop func()
	// fencedSpaces remembers which namespaces are those of fenced runs.
	fencedSpaces map[string]bool

	mu sync.Mutex
	// runs has the namespaces that were seen to have a rule.
	runs     map[string]bool
	enforced bool
}

// OwnsNodes reports whether the cluster is a kind cluster whose nodes lastcall may change.
func (c *Cluster) OwnsNodes() bool {
	return !c.foreign()
}

// FenceOnNodes keeps a fenced namespace's pods inside the cluster, and any other's out of other runs' fences.
// It reports whether the nodes have anything that enforces NetworkPolicy.
func (n *Namespace) FenceOnNodes(ctx context.Context) (enforced bool, err error) {
	f := &nodeFence{Namespace: n, stop: func() {}, fencedSpaces: map[string]bool{}, runs: map[string]bool{}}
	n.fence = f
	pods, err := n.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	action, spared := "spare", f.spared(ctx, pods.Items)
	if n.fenced {
		action = "raise"
	}
	if err := f.onNodes(ctx, action, n.Name, spared); err != nil {
		return false, fmt.Errorf("fencing the pods on the cluster's nodes: %w", err)
	}
	enforced = f.enforced
	if n.fenced || len(f.runs) > 0 {
		f.keepSparing(ctx, spared)
	}
	return enforced, nil
}

func (f *nodeFence) onNodes(ctx context.Context, action, run string, spared map[string]string) error {
	var group errgroup.Group
	for _, node := range f.Nodes {
		group.Go(func() error { return f.onNode(ctx, node.Name, action, run, spared[node.Name]) })
	}
	return group.Wait()
}

func (f *nodeFence) onNode(ctx context.Context, node, action, run, spared string) error {
	var inside []string
	for _, node := range f.Nodes {
		for _, address := range node.Status.Addresses {
			if address.Type == corev1.NodeInternalIP {
				inside = append(inside, address.Address)
			}
		}
	}
	var out strings.Builder
	err := f.OnNode(ctx, node, &out, "sh", "-c", fenceScript, action, run, spared, strings.Join(inside, " "))
	f.mu.Lock()
	defer f.mu.Unlock()
	for line := range strings.SplitSeq(out.String(), "\n") {
		if name, ok := strings.CutPrefix(line, "run "+namespacePrefix); ok {
			f.runs[namespacePrefix+name] = true
		}
		f.enforced = f.enforced || line == "enforcer"
	}
	return err
}

// starting reports whether a kubelet may be about to start a container of the run.
func (f *nodeFence) starting(ctx context.Context) bool {
	pods, err := f.Client.CoreV1().Pods(f.Name).List(ctx, metav1.ListOptions{FieldSelector: "status.phase=Pending,spec.nodeName!="})
	return err != nil || len(pods.Items) > 0
}

// lower follows the removal of the namespace. It also removes the rules of runs that were killed.
func (f *nodeFence) lower(ctx context.Context, starting bool) {
	var err error
	if f.fenced {
		if starting {
			time.Sleep(startingTime)
		}
		err = f.onNodes(ctx, "lower", f.Name, nil)
	}
	delete(f.runs, f.Name)
	for _, run := range slices.Sorted(maps.Keys(f.runs)) {
		space, getErr := f.Client.CoreV1().Namespaces().Get(ctx, run, metav1.GetOptions{})
		// A run that is cleaning up lowers its own fence, and knows better when.
		ended := getErr == nil && space.Labels[ManagedBy] == manager && space.DeletionTimestamp != nil &&
			time.Since(space.DeletionTimestamp.Time) > startingTime
		if apierrors.IsNotFound(getErr) || ended && f.namespace(run).awaitRemoval(ctx) == nil {
			err = errors.Join(err, f.onNodes(ctx, "lower", run, nil))
		}
	}
	if err != nil {
		f.say("The egress fence stays on a node until the next run, as removing it failed: " + err.Error())
	}
}
