package cluster

import (
	"context"
	"fmt"
	"maps"
	"os"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// ManagedBy is the label on a run's namespace and on its agents.
const ManagedBy = "app.kubernetes.io/managed-by"

const (
	manager         = "lastcall"
	namespacePrefix = "lastcall-"
	fencedLabel     = "lastcall-fenced"
	// AgentLabel is on the agents' pods alone.
	AgentLabel = "lastcall-agent"
)

// Namespace is the part of the cluster that one run works in.
type Namespace struct {
	*Cluster
	Name string
	// Attached says that the namespace is the user's, and was there before the run.
	Attached bool

	fenced bool
	// gate has the init container that waits for the egress policy, where that is enforced late.
	gate []corev1.Container
	// fence is nil unless FenceOnNodes was called.
	fence      *nodeFence
	belongings belongings
	agent      struct {
		sync.Mutex
		image string
	}
	// login names the pull secret that the run made.
	login     string
	uid       types.UID
	discovery discovery.CachedDiscoveryInterface
	mapper    *restmapper.DeferredDiscoveryRESTMapper
	// undo puts back what the run changed and does not go with the namespace.
	undo []func(context.Context) error
	// owned holds the cluster-scoped objects that the run made.
	owned map[string]bool
}

// NewNamespace makes a namespace, whose pods are to be fenced or not. Remove must follow.
func (c *Cluster) NewNamespace(ctx context.Context, fenced bool) (*Namespace, error) {
	labels := map[string]string{}
	maps.Copy(labels, c.options.Labels)
	if labels[ManagedBy] = manager; fenced {
		labels[fencedLabel] = "true"
	}
	// An interrupted request could make a namespace whose name is never heard.
	made, err := c.Client.CoreV1().Namespaces().Create(context.WithoutCancel(ctx), &corev1.Namespace{
		GenerateName: namespacePrefix, Labels: labels,
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("making a namespace: %w", err)
	}
	n := c.namespace(made.Name)
	n.fenced, n.uid = fenced, made.UID
	return n, nil
}

func (c *Cluster) namespace(name string) *Namespace {
	n := &Namespace{Cluster: c, Name: name, owned: map[string]bool{}}
	n.discovery = memory.NewMemCacheClient(c.Client.Discovery())
	n.mapper = restmapper.NewDeferredDiscoveryRESTMapper(n.discovery)
	return n
}

// Prepare makes the namespace ready for the run's pods.
func (n *Namespace) Prepare(ctx context.Context) error {
	if err := n.lendLogin(ctx); err != nil || n.Attached {
		return err
	}
	// Pods are refused until this exists, and a new cluster's controller is slow to make it.
	account := &corev1.ServiceAccount{Name: "default"}
	_, err := n.Client.CoreV1().ServiceAccounts(n.Name).Create(ctx, account, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	if !n.fenced {
		return nil
	}
	return n.createPolicy(ctx, "lastcall-egress", egressPolicy)
}

// OnRemove adds something for Remove to put back.
func (n *Namespace) OnRemove(undo func(context.Context) error) {
	n.undo = append(n.undo, undo)
}

func (n *Namespace) ownKubeconfig() api.Config {
	config := n.kubeconfig.DeepCopy()
	config.Contexts[config.CurrentContext].Namespace = n.Name
	return *config
}

// WithKubeconfig calls use with a temporary kubeconfig for this namespace, and no other cluster.
func (n *Namespace) WithKubeconfig(use func(path string) error) error {
	text, err := clientcmd.Write(n.ownKubeconfig())
	if err != nil {
		return err
	}
	return withScratchKubeconfig(func(path string) error {
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return err
		}
		return use(path)
	})
}
