package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/agent"
)

const clearTimeout = 30 * time.Second

// holdName names the lock by which a run on this machine shows that it is alive.
func (c *Cluster) holdName(namespace string) string {
	return fmt.Sprintf("%.6x.%s", sha256.Sum256([]byte(c.config.Host)), namespace)
}

// Hold marks the namespace as in use for as long as this process lives. After release, a later run
// clears it, unless it was removed.
func (n *Namespace) Hold() (release func(removed bool), err error) {
	name := n.holdName(n.Name)
	// It gets its name once it is locked, as it would otherwise be taken for a dead run's.
	file, err := awaitLock(context.Background(), "new."+name, unix.LOCK_EX)
	if err != nil {
		return nil, err
	}
	return func(removed bool) {
		if removed {
			_ = os.Remove(lockPath(name))
		}
		_ = file.Close()
	}, os.Rename(file.Name(), lockPath(name))
}

// clearLeftovers removes what killed runs left. It is a courtesy, and its failure stops nothing.
func (c *Cluster) clearLeftovers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, clearTimeout)
	defer cancel()
	dead := c.endedElsewhere(ctx)
	pattern := lockPath(c.holdName("*"))
	before, after, _ := strings.Cut(pattern, "*")
	holds, _ := filepath.Glob(pattern)
	for _, path := range holds {
		if file, err := os.Open(path); err == nil {
			dead[strings.TrimSuffix(strings.TrimPrefix(path, before), after)] = tryLock(file, unix.LOCK_SH) == nil
			_ = file.Close()
		}
	}
	for namespace, isDead := range dead {
		if isDead && c.clear(ctx, namespace) == nil {
			_ = os.Remove(lockPath(c.holdName(namespace)))
		}
	}
}

// endedElsewhere finds the runs on a kind cluster whose locks cannot be seen from here, such as those
// of other CI jobs, by their senders: these end soon after their run.
func (c *Cluster) endedElsewhere(ctx context.Context) map[string]bool {
	ended := map[string]bool{}
	if c.foreign() {
		return ended
	}
	senders, err := c.Client.CoreV1().Pods("").List(ctx, metav1.ListOptions{
		LabelSelector: ManagedBy + "=" + manager + "," + AgentLabel + "=" + string(agent.Sender),
	})
	if err != nil {
		return ended
	}
	for _, sender := range senders.Items {
		if all, seen := ended[sender.Namespace]; all || !seen {
			ended[sender.Namespace] = sender.Status.Phase == corev1.PodSucceeded || sender.Status.Phase == corev1.PodFailed
		}
	}
	return ended
}

func (c *Cluster) clear(ctx context.Context, namespace string) error {
	for _, node := range c.Nodes {
		if node.Annotations[CordonedBy] == namespace {
			c.say("Uncordoning the node " + node.Name + ", which an earlier run left cordoned")
			if err := c.namespace(namespace).Cordon(ctx, node.Name, false); err != nil {
				return err
			}
		}
	}
	spaces := c.Client.CoreV1().Namespaces()
	space, err := spaces.Get(ctx, namespace, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && (space.Labels[ManagedBy] != manager || space.DeletionTimestamp != nil) {
		return nil
	} else if err != nil {
		return err
	}
	c.say("Removing the namespace " + namespace + ", which an earlier run left")
	if err := spaces.Delete(ctx, namespace, metav1.DeleteOptions{}); err != nil || c.foreign() {
		return err
	}
	// Its pods would take room, and the cluster-scoped objects that go with it would go during this run.
	return c.namespace(namespace).awaitRemoval(ctx)
}
