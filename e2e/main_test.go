//go:build e2e

// Package e2e tests the lastcall program on one real kind cluster.
package e2e

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	kind "sigs.k8s.io/kind/pkg/cluster"

	"lastcall/fixtures"
)

var (
	shared     = fixtures.Cluster{Name: "lastcall-test"}
	kubeconfig string
	client     kubernetes.Interface
)

func TestMain(m *testing.M) {
	program := flag.String("lastcall", "../bin/lastcall", "the program under test")
	flag.StringVar(&shared.Name, "cluster", shared.Name, "the kind cluster, which is made if it does not exist")
	flag.IntVar(&shared.Workers, "workers", 2, "the cluster's worker nodes; the drain case needs 2")
	flag.Parse()
	var err error
	if shared.Program, err = filepath.Abs(*program); err != nil {
		log.Fatal(err)
	}
	down, err := shared.Up(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	status := 1
	if err := connect(); err != nil {
		log.Print(err)
	} else {
		status = m.Run()
	}
	down()
	os.Exit(status)
}

func provider() *kind.Provider {
	if os.Getenv("KIND_EXPERIMENTAL_PROVIDER") == "podman" {
		return kind.NewProvider(kind.ProviderWithPodman())
	}
	return kind.NewProvider(kind.ProviderWithDocker())
}

func connect() (err error) {
	if kubeconfig, err = provider().KubeConfig(shared.Name, false); err != nil {
		return err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(kubeconfig))
	if err != nil {
		return err
	}
	client, err = kubernetes.NewForConfig(config)
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(path ...string) string {
	return string(must(os.ReadFile(filepath.Join(path...))))
}

// manifest writes a case's manifests with some text replaced, given as old and new in turn.
func manifest(t *testing.T, name string, replacements ...string) string {
	t.Helper()
	c, _ := fixtures.Find(name)
	dir := t.TempDir()
	must(c.Write(dir))
	text := read(dir, "app.yaml")
	for i := 0; i < len(replacements); i += 2 {
		if !strings.Contains(text, replacements[i]) {
			t.Fatalf("the manifest of %s has no %q", name, replacements[i])
		}
		text = strings.Replace(text, replacements[i], replacements[i+1], 1)
	}
	path := filepath.Join(dir, "app.yaml")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

var namespaceSaid = regexp.MustCompile(`in the namespace (lastcall-\w+)`)

func checkNothingLeft(t *testing.T, output string) {
	t.Helper()
	said := namespaceSaid.FindStringSubmatch(output)
	if said == nil {
		t.Fatalf("no namespace is named in:\n%s", output)
	}
	if _, err := client.CoreV1().Namespaces().Get(t.Context(), said[1], metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("the namespace %s is left: %v", said[1], err)
	}
	if pods := must(client.CoreV1().Pods(said[1]).List(t.Context(), metav1.ListOptions{})); len(pods.Items) > 0 {
		t.Errorf("%d pods are left", len(pods.Items))
	}
}
