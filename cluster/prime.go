package cluster

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// These are not in kind-config.yaml, so that a copy of that file works whatever is added to it.
const (
	// Making an account for each controller takes 6 s at their rate limit, which stays as it is.
	// The one account that they then share needs the role that prime gives it.
	oneAccountPatch = `{kind: ClusterConfiguration, controllerManager: {extraArgs: {use-service-account-credentials: "false"}}}`
	// The kubelet is restarted only so that it can renew its certificate in a year. kind skips the preflight itself.
	noKubeletRestartPatch = `{kind: InitConfiguration, skipPhases: [preflight, kubelet-finalize]}`
)

// preload does the options' Preload, which needs only nodes that run.
func (c *Cluster) preload(ctx context.Context, k *kindCluster) {
	if c.options.Preload == nil {
		return
	}
	machine, _ := kindexec.Output(k.nodes[0].Command("uname", "-m"))
	var node corev1.Node
	node.Status.NodeInfo.Architecture = map[string]string{"x86_64": "amd64", "aarch64": "arm64"}[strings.TrimSpace(string(machine))]
	if node.Status.NodeInfo.Architecture != "" {
		c.options.Preload(ctx, &Cluster{Nodes: []corev1.Node{node}, options: c.options, say: c.say, kind: k})
	}
}

// prime changes the cluster's own objects as soon as each can be, before any pod is made from them.
// It is for the embedded configuration, which is known to have them.
func (k *kindCluster) prime(ctx context.Context) error {
	client, err := k.earlyClient(ctx)
	if err != nil {
		return err
	}
	binding := &rbacv1.ClusterRoleBinding{
		Name:     "lastcall:controllers",
		RoleRef:  rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "system:kube-controller-manager"}},
	}
	err = poll(ctx, startTimeout, "the API server", func(ctx context.Context) (bool, error) {
		if _, err := client.RbacV1().ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
			return true, err
		}
		return true, nil
	})
	if err != nil {
		return err
	}
	return poll(ctx, startTimeout, "kube-proxy and CoreDNS to be defined", func(ctx context.Context) (bool, error) {
		return true, errors.Join(favourKubeProxy(ctx, client)...)
	})
}

// earlyClient needs no role, which kubeadm gives to its admin only once the control plane is up.
func (k *kindCluster) earlyClient(ctx context.Context) (kubernetes.Interface, error) {
	// The scheduler's is written last. Before Kubernetes 1.29 the admin's is the one that needs no role.
	const script = `cd /etc/kubernetes; for i in $(seq 50); do test -s scheduler.conf && break; sleep 0.1; done
test -s scheduler.conf && { cat super-admin.conf 2>/dev/null || cat admin.conf; }`
	node, err := nodeutils.BootstrapControlPlaneNode(k.nodes)
	if err != nil {
		return nil, err
	}
	var own *api.Config
	err = poll(ctx, startTimeout, "the cluster's credentials", func(context.Context) (bool, error) {
		text, err := kindexec.Output(node.Command("sh", "-c", script))
		if err == nil {
			own, err = clientcmd.Load(text)
		}
		return true, err
	})
	if err != nil {
		return nil, err
	}
	outside, err := k.kubeconfig()
	if err != nil {
		return nil, err
	}
	overrides := clientcmd.ConfigOverrides{ClusterInfo: api.Cluster{Server: outside.Clusters[outside.Contexts[outside.CurrentContext].Cluster].Server}}
	config, err := clientcmd.NewDefaultClientConfig(*own, &overrides).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	return kubernetes.NewForConfig(config)
}

// favourKubeProxy gives kube-proxy the CPU request that it has on managed clusters. With none, it is
// last in line on a busy machine, and routes lag by seconds. A second CoreDNS pod makes room for it.
func favourKubeProxy(ctx context.Context, client kubernetes.Interface) []error {
	const (
		request = `{"spec":{"template":{"spec":{"containers":[{"name":"kube-proxy","resources":{"requests":{"cpu":"100m"}}}]}},
			"updateStrategy":{"rollingUpdate":{"maxUnavailable":"100%"}}}}`
		onePod = `{"spec":{"replicas":1}}`
	)
	apps, patch := client.AppsV1(), metav1.PatchOptions{}
	_, proxyErr := apps.DaemonSets(metav1.NamespaceSystem).Patch(ctx, "kube-proxy", types.StrategicMergePatchType, []byte(request), patch)
	_, dnsErr := apps.Deployments(metav1.NamespaceSystem).Patch(ctx, "coredns", types.MergePatchType, []byte(onePod), patch)
	return []error{proxyErr, dnsErr}
}
