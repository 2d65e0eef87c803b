//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// kubeconfigOf writes a kubeconfig for a service account in the namespace lastcall.
func kubeconfigOf(t *testing.T, account string) string {
	token := must(client.CoreV1().ServiceAccounts("lastcall").CreateToken(t.Context(), account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{}))
	config, path := must(clientcmd.Load([]byte(kubeconfig))), filepath.Join(t.TempDir(), "config")
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &api.AuthInfo{Token: token.Status.Token}
	must(0, clientcmd.WriteToFile(*config, path))
	return path
}

func TestAsTheShippedServiceAccount(t *testing.T) {
	shipAccounts(t)
	account, healthy := kubeconfigOf(t, "lastcall"), manifest(t, "healthy", "replicas: 3", "replicas: 1")

	checkUntouched(t, runAsGuest(t, kubeconfigOf(t, "nobody"), "-f", healthy), "create namespaces")
	checkUntouched(t, runAsGuest(t, account, "testdata/helm/scenario.yaml"), "list secrets")

	outcome := runAsGuest(t, account, "-f", healthy, "--allow-egress")
	if outcome.Verdict != "pass" {
		t.Errorf("got %s:\n%s", outcome, outcome.Output)
	}
	checkNothingLeft(t, outcome.Output)

	own := must(kubernetes.NewForConfig(must(clientcmd.BuildConfigFromFlags("", account))))
	_, err := own.CoreV1().ConfigMaps("lastcall").Create(t.Context(), &corev1.ConfigMap{Name: "a"}, metav1.CreateOptions{})
	if err == nil || !strings.Contains(err.Error(), "only namespaces named lastcall-*") {
		t.Errorf("writing outside a run's namespace: %v", err)
	}
}
