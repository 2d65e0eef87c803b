package manifest

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// TestMain fixes the seed. Passing -rapid.seed=0 picks a new one for each run.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var samples = []string{
	deployment("a"),
	service("a, namespace: shop", "type: NodePort, selector: {app: a}, ports: [{port: 80, nodePort: 30000}]"),
	object("v1", "ConfigMap", "c", "data: {url: a.shop.svc}"),
	object("v1", "Secret", "s, uid: x", "stringData: {password: hunter22}"),
	object("networking.k8s.io/v1", "Ingress", "i", ""),
	object("rbac.authorization.k8s.io/v1", "RoleBinding", "r", "subjects: [{kind: ServiceAccount, name: a, namespace: shop}]"),
}

func TestAdaptCopiesAndSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docs := rapid.SliceOfNDistinct(rapid.SampledFrom(samples), 1, -1, rapid.ID).Draw(t, "documents")
		set, err := read(strings.Join(docs, ""))
		if err != nil {
			t.Fatal(err)
		}
		options := Options{Namespace: "run", Service: "a", Local: map[string]bool{"a:v1": rapid.Bool().Draw(t, "local")}}
		before := contents(set)
		once, _ := set.Adapt(options)
		twice, changes := once.Adapt(options)
		if diff := cmp.Diff(before, contents(set)); diff != "" {
			t.Errorf("the input changed: %s", diff)
		}
		if diff := cmp.Diff(contents(once), contents(twice)); diff != "" || len(changes) > 0 {
			t.Errorf("adapting again changed %q: %s", changes, diff)
		}
	})
}

func TestDamagedInputIsRefusedOrUsable(t *testing.T) {
	words := strings.Split(strings.Join(samples, ""), " ")
	rapid.Check(t, func(t *rapid.T) {
		damaged := slices.Clone(words)
		damaged[rapid.IntRange(0, len(words)-1).Draw(t, "at")] = rapid.SampledFrom(
			[]string{"", "null,", "null}", "[],", "1,", "1}", "*", "\n", "\t", "x:", "{", "!!int", "\n---\n"}).Draw(t, "word")
		set, err := read(strings.Join(damaged, " "))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "stdin:") || strings.Contains(err.Error(), "hunter22") {
				t.Fatalf("the error has no place, or quotes a secret: %v", err)
			}
			return
		}
		if target, err := set.Select(Choice{}); err == nil && target.Service.Unstructured == nil {
			t.Fatal("a target with no Service")
		}
		adapted, _ := set.Adapt(Options{Namespace: "run"})
		for _, o := range adapted {
			if o.GetNamespace() != "run" {
				t.Fatalf("%s is in namespace %q", o.Ref(), o.GetNamespace())
			}
		}
	})
}
