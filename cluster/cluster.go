// Package cluster finds or makes a cluster, and puts images, objects and agents into it.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Options say which cluster to use.
type Options struct {
	// Name is the kind cluster, which is made from Config and NodeImage if it does not exist.
	Name      string
	Config    string // a path; empty means the embedded one, with this many Workers
	Workers   int
	NodeImage string
	// Keep leaves a cluster that this run, or another, has made.
	Keep bool
	// Preload, if set, is called while a new cluster starts. Its Cluster can only be given images.
	Preload func(context.Context, *Cluster)

	// Context selects another cluster instead, from Kubeconfig or else the usual files.
	Context    string
	Kubeconfig string
	// Allow names, as KIND/NAME, the nodes and cluster-scoped objects there that may be touched.
	Allow []string
	Guest
}

// Cluster is a connection to a cluster that is ready for pods.
type Cluster struct {
	Client  kubernetes.Interface
	Version string
	Nodes   []corev1.Node

	options    Options
	say        func(string)
	kubeconfig api.Config
	config     *rest.Config
	dynamic    dynamic.Interface
	// kind is nil unless the nodes are containers of the local engine.
	kind *kindCluster
	// tenancy is nil for the cluster of a Context.
	tenancy *tenancy
}

// Open connects to the cluster, and makes it first if it must. After an error nothing is left of one that it made.
func Open(ctx context.Context, options Options, say func(string)) (*Cluster, error) {
	c := &Cluster{options: options, say: say}
	open := c.openKind
	if c.foreign() {
		open = c.openContext
	}
	if err := open(ctx); err != nil {
		// An interrupt reaches the engine's commands too, whose errors then say nothing of use.
		return nil, errors.Join(cmp.Or(ctx.Err(), err), c.Close(context.WithoutCancel(ctx)))
	}
	return c, nil
}

func (c *Cluster) foreign() bool {
	return c.options.Context != ""
}

// Permit returns an error unless something outside the run's namespace may be changed.
func (c *Cluster) Permit(ref string) error {
	if !c.foreign() || slices.ContainsFunc(c.options.Allow, func(allowed string) bool { return strings.EqualFold(allowed, ref) }) {
		return nil
	}
	return fmt.Errorf("%s is outside the run's namespace, in a cluster that is not lastcall's: pass --allow %s to let it be changed", ref, ref)
}

func (c *Cluster) openContext(ctx context.Context) error {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = c.options.Kubeconfig, nil
	kubeconfig, err := rules.Load()
	if err != nil {
		return fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if kubeconfig.Contexts[c.options.Context] == nil {
		return fmt.Errorf("the kubeconfig has no context %q", c.options.Context)
	}
	kubeconfig.CurrentContext = c.options.Context
	if err := c.connect(ctx, kubeconfig); err != nil {
		return err
	}
	// A kind node's provider ID is kind://ENGINE/CLUSTER/NODE. If it is not on this machine it is like any other.
	if parts := strings.Split(c.Nodes[0].Spec.ProviderID, "/"); len(parts) == 5 && parts[0] == "kind:" {
		if kind, err := findKind(ctx, parts[3]); err == nil && kind.holds(c.Nodes) {
			c.kind = kind
		}
	}
	c.clearLeftovers(ctx)
	return nil
}

func (c *Cluster) connect(ctx context.Context, kubeconfig *api.Config) (err error) {
	if err := api.MinifyConfig(kubeconfig); err != nil {
		return err
	}
	c.kubeconfig = *kubeconfig
	if c.config, err = clientcmd.NewDefaultClientConfig(*kubeconfig, nil).ClientConfig(); err != nil {
		return err
	}
	c.config.QPS, c.config.Burst, c.config.WarningHandler = 200, 400, rest.NoWarnings{}
	patient := rest.CopyConfig(c.config)
	patient.Wrap((&patience{limit: APIPatience}).wrap)
	if c.dynamic, err = dynamic.NewForConfig(patient); err != nil {
		return err
	}
	if c.Client, err = kubernetes.NewForConfig(patient); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	if c.foreign() {
		if err := c.checkBasicAccess(ctx); err != nil {
			return err
		}
	}
	nodes, err := c.Client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return fmt.Errorf("the cluster does not answer: %w", err)
	}
	if c.Nodes = nodes.Items; len(c.Nodes) == 0 {
		return errors.New("the cluster has no nodes")
	}
	c.Version = c.Nodes[0].Status.NodeInfo.KubeletVersion
	return nil
}

// Disposable reports whether Close will delete the cluster, and with it all that is in it.
func (c *Cluster) Disposable(ctx context.Context, own string) bool {
	if !c.tenancy.temporary() {
		return false
	}
	spaces, err := c.Client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{LabelSelector: ManagedBy + "=" + manager})
	return err != nil || !slices.ContainsFunc(spaces.Items, func(n corev1.Namespace) bool {
		return n.Name != own && n.DeletionTimestamp == nil
	})
}

// Close deletes a cluster that a run made, unless it is to be kept or another run is using it.
func (c *Cluster) Close(ctx context.Context) error {
	if c.tenancy == nil {
		return nil
	}
	return c.tenancy.leave(func() error {
		if !c.tenancy.temporary() || c.Client == nil {
			return nil
		}
		// A cluster that does not answer is of no use to anyone.
		ctx, cancel := context.WithTimeout(ctx, clearTimeout)
		defer cancel()
		if c.clearLeftovers(ctx); !c.Disposable(ctx, "") {
			return nil
		}
		c.say("Deleting the kind cluster " + c.options.Name + " (--keep saves making it again)")
		return c.kind.delete()
	})
}
