package manifest

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAdapt(t *testing.T) {
	pod := func(container string) string {
		return object("v1", "Pod", "p", "spec: {containers: [{name: c, "+container+"}]}")
	}
	policy := func(name, spec string) string {
		return object("networking.k8s.io/v1", "NetworkPolicy", name, "spec: {podSelector: {matchLabels: {app: a}}, "+spec+"}")
	}
	binding := object("rbac.authorization.k8s.io/v1", "RoleBinding", "r, namespace: shop",
		"subjects: [{kind: ServiceAccount, name: a, namespace: shop}, {kind: ServiceAccount, name: b, namespace: monitoring}]")
	db := service("db, namespace: shop", "")
	hosts := pod("env: [{name: A, value: 'db.shop:1'}], args: [db.shop]") + object("v1", "ConfigMap", "c", "data: {a: db.shop.svc}")
	account, definition := object("v1", "ServiceAccount", "s", ""), object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "d", "")
	for name, c := range map[string]struct {
		in, want string
		changes  int
	}{
		"order": {deployment("a") + service("b", "") + account + definition, definition + account + service("b", "") + deployment("a"), 0},
		"skipped": {object("v1", "Namespace", "shop", "") + object("networking.k8s.io/v1", "Ingress", "i", "") +
			object("gateway.networking.k8s.io/v1", "HTTPRoute", "h", "") + object("cilium.io/v2", "CiliumNetworkPolicy", "c", "") +
			policy("out", "policyTypes: [Egress], egress: [{}]") + account, account, 5},
		"autoscaler": {deployment("a") + object("autoscaling/v2", "HorizontalPodAutoscaler", "a", "spec: {minReplicas: 3, scaleTargetRef: {kind: Deployment, name: a}}"),
			edit(deployment("a"), "  selector:", "  replicas: 3\n  selector:"), 2},
		"exported": {object("v1", "Service", "b, uid: x, resourceVersion: '1'", "spec: {}, status: {loadBalancer: {}}") + deployment("a") +
			object("apps/v1", "ReplicaSet", "a-1, ownerReferences: [{kind: Deployment, name: a, controller: true}]", ""), service("b", "") + deployment("a"), 2},
		"load balancer": {service("b", "type: LoadBalancer, clusterIP: 10.0.0.1, externalIPs: [192.0.2.1], externalTrafficPolicy: Local, ports: [{port: 80, nodePort: 30000}]"),
			service("b", "type: ClusterIP, ports: [{port: 80}]"), 2},
		"headless": {service("b", "clusterIP: None"), service("b", "clusterIP: None"), 0},
		"affinity": {service("a", "sessionAffinity: ClientIP, internalTrafficPolicy: Local") + service("b", "sessionAffinity: ClientIP"),
			service("a", "internalTrafficPolicy: Cluster") + service("b", "sessionAffinity: ClientIP"), 2},
		"subjects": {binding, edit(binding, "shop", "run"), 2},
		"hosts": {db + hosts + object("v1", "Secret", "s", "data: {a: ZGIuc2hvcA==}"),
			object("v1", "ConfigMap", "c", "data: {a: db.run.svc}") + object("v1", "Secret", "s", "data: {a: ZGIucnVu}") + db +
				pod("env: [{name: A, value: 'db.run:1'}], args: [db.run]"), 4},
		"latest image": {pod("image: 'host:5000/a'"), pod("image: 'host:5000/a', imagePullPolicy: IfNotPresent"), 1},
		"tagged image": {pod("image: 'a:v2'"), pod("image: 'a:v2', imagePullPolicy: IfNotPresent"), 0},
		"remote image": {pod("image: b"), pod("image: b"), 0},
		"policies": {policy("x", "egress: [{}]") + policy("z", "ingress: []"),
			policy("x", "policyTypes: [Ingress]") + policy("z", "ingress: []") + policy("lastcall-admit",
				"policyTypes: [Ingress], ingress: [{from: [{namespaceSelector: {}, podSelector: {matchLabels: {app.kubernetes.io/managed-by: lastcall}}}]}]"), 2},
	} {
		t.Run(name, func(t *testing.T) {
			want := mustRead(t, c.want)
			for _, o := range want {
				if o.GetKind() != "CustomResourceDefinition" {
					o.SetNamespace("run")
				}
			}
			got, changes := mustRead(t, c.in).Adapt(Options{Namespace: "run", Service: "a", Local: map[string]bool{"host:5000/a": true, "a:v2": true}})
			if diff := cmp.Diff(contents(want), contents(got)); diff != "" {
				t.Error(diff)
			}
			if len(changes) != c.changes {
				t.Errorf("want %d changes, got:\n%s", c.changes, strings.Join(changes, "\n"))
			}
		})
	}
}

func TestOnlyHooksThatARunMeetsAreKept(t *testing.T) {
	hook := func(name, events string) string {
		return object("v1", "ConfigMap", name+", annotations: {helm.sh/hook: '"+events+"'}", "")
	}
	set, changes := mustRead(t, hook("a", "test")+hook("b", "pre-delete, post-delete")+hook("c", "pre-upgrade,test")).Adapt(Options{})
	if set.refs() != "configmap/c" || len(changes) != 2 {
		t.Errorf("got %s and %q", set.refs(), changes)
	}
}

func contents(set Set) []fields {
	var out []fields
	for _, o := range set {
		out = append(out, o.DeepCopy().Object)
	}
	return out
}

func TestRewriteHosts(t *testing.T) {
	set := mustRead(t, service("db, namespace: shop", ""))
	a := adapter{Namespace: "run", homes: set.namespaces(), services: set}
	for _, text := range []string{"db.shop", "pg://u:p@db.shop:5432/x", "http://db.shop/", "db-0.db.shop.svc.cluster.local.", "db.shop,db.shop.svc", "host: db.shop\n"} {
		if got, want := a.rewriteHosts(set[0], text), edit(text, "shop", "run"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, text := range []string{"db.shop.example.com", "mydb.shop", "db.shopping", "db.other.svc", "/etc/db.shop", "db.shop=1", "db.shop: 1", "db.svc"} {
		if got := a.rewriteHosts(set[0], text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestImages(t *testing.T) {
	set := mustRead(t, deployment("a")+
		object("batch/v1", "CronJob", "c", "spec: {jobTemplate: {spec: {template: {spec: {initContainers: [{image: init}], containers: [{image: 'a:v1'}]}}}}}")+
		object("x.io/v1", "Fleet", "f", "spec: {groups: [{template: {spec: {containers: [{image: custom}]}}}]}"))
	if got, want := set.Images(), []string{"a:v1", "custom", "init"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecrets(t *testing.T) {
	set := mustRead(t, object("v1", "Secret", "s", "data: {a: b25lLW9uZQ==}, stringData: {b: two-two, user: app}")+
		object("v1", "ConfigMap", "c", `data: {API_KEY: three3, mode: ordinary, app.conf: "user=robert\npassword=four-4\n"}`)+
		object("v1", "Pod", "p", `spec: {containers: [{args: [--token=five-5, --password, six-six, --host, ordinary],
			env: [{name: DB_PASS, value: seven7}, {name: URL, value: 'pg://u:ei%21ght@db'}, {name: MODE, value: ordinary}]}]}`))
	want := strings.Fields("b25lLW9uZQ== dHdvLXR3bw== ei!ght ei%21ght five-5 four-4 one-one seven7 six-six three3 two-two")
	if diff := cmp.Diff(want, set.Secrets()); diff != "" {
		t.Error(diff)
	}
}
