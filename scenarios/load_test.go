package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"lastcall/timeline"
)

const manifest = "apiVersion: v1\nkind: Service\n"

// inFolder moves to a new folder that holds the files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func loadText(t *testing.T, text string) ([]Scenario, error) {
	t.Helper()
	inFolder(t, map[string]string{"s.yaml": text, "app.yaml": manifest})
	return Load([]string{"s.yaml"})
}

func mustLoad(t *testing.T, text string) Scenario {
	t.Helper()
	all, err := loadText(t, text)
	if err != nil || len(all) != 1 {
		t.Fatalf("got %d scenarios: %v", len(all), err)
	}
	return all[0]
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want %q", err, want)
	}
}

const everyKey = `
name: orders
manifests: app.yaml
images: [tool:1.10]
workload: deployment/orders
service: orders
port: 8443
tls: yes
serverName: orders.example
repeat: 2
routingLag: 10
allowEgress: true
budgets: {minMargin: 2 s, recovery: 1.5 min}
timeouts: {deploy: 1m30s, step: 45s}
requests:
  - name: order
    protocol: http2
    method: put
    path: /orders/{{unique}}
    headers: {Authorization: "Bearer ${TOKEN}", X-Version: 1.10}
    body: $${KEPT} ${TOKEN}
    rate: 2.5/s
    timeout: 500ms
    expect: {status: [200, 201], contains: ok, matches: o+}
    capture: {id: {json: items.0.id}, next: {header: Location}, word: {regex: '\w+'}}
    then:
      - {path: "{{next}}", bodyFile: body.json, downloadRate: 1KiB/s}
    budget: {lost: 1, lostPercent: 0.5%, p99: 1s, max: 2s}
  - {name: long, bodySize: 3, uploadRate: 1.5kB}
  - {name: watch, protocol: gRPC, stream: true, descriptors: api.pb, expect: {status: [0, NOT_FOUND]}}
  - {name: socket, protocol: websocket, body: hi}
steps:
  - restart
  - {image: "orders:v2", container: app}
  - upgrade: [app.yaml]
  - rollback:
  - delete: 2
  - evict
  - drain: worker-1
  - scale: 3
  - kill
  - outage: {workload: db, for: 5s}
  - command: ./deploy.sh --note "two words"
  - command: [sleep, 1]
`

func TestLoadReadsEveryKey(t *testing.T) {
	t.Setenv("TOKEN", "t0ken")
	inFolder(t, map[string]string{"d/s.yaml": everyKey, "d/app.yaml": manifest, "d/body.json": "{{id}}", "d/api.pb": "pb"})
	got, err := Load([]string{"d/s.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	manifests := []string{filepath.Join("d", "app.yaml")}
	equal(t, []Scenario{{
		Name: "orders", Dir: "d", Manifests: manifests, Images: []string{"tool:1.10"},
		Workload: "deployment/orders", Service: "orders", Port: "8443", TLS: true, ServerName: "orders.example",
		Repeat: 2, RoutingLag: 10 * time.Second, AllowEgress: true, MinMargin: 2 * time.Second,
		Recovery: 90 * time.Second, DeployTimeout: 90 * time.Second, StepTimeout: 45 * time.Second,
		Classes: []Class{
			{
				Name: "order", Protocol: HTTP2, Rate: 2.5, Timeout: 500 * time.Millisecond, FromEnv: []string{"t0ken", "t0ken"},
				Budget: timeline.Budget{Lost: 1, LostPercent: 0.5, P99: time.Second, Max: 2 * time.Second},
				Chain: []Request{
					{
						Method: "PUT", Path: "/orders/{{unique}}", Body: []byte("${KEPT} t0ken"),
						Headers:  map[string]string{"Authorization": "Bearer t0ken", "X-Version": "1.10"},
						Expect:   Expect{Status: []int{200, 201}, Contains: "ok", Matches: "o+"},
						Captures: []Capture{{Name: "id", JSON: "items.0.id"}, {Name: "next", Header: "Location"}, {Name: "word", Regex: `\w+`}},
					},
					{Method: "POST", Path: "{{next}}", Body: []byte("{{id}}"), DownloadRate: 1024},
				},
			},
			{Name: "long", Protocol: HTTP1, Long: true, Chain: []Request{{Method: "POST", Path: "/", Body: []byte("xxx"), UploadRate: 1500}}},
			{Name: "watch", Protocol: GRPC, Stream: true, Descriptors: []byte("pb"),
				Chain: []Request{{Method: "POST", Path: HealthCheck, Expect: Expect{Status: []int{0, 5}}}}},
			{Name: "socket", Protocol: WebSocket, Stream: true, Chain: []Request{{Method: "GET", Path: "/", Body: []byte("hi")}}},
		},
		Steps: []Step{
			{Kind: Restart}, {Kind: Image, Image: "orders:v2", Container: "app"}, {Kind: Upgrade, Manifests: manifests},
			{Kind: Rollback}, {Kind: Delete, Pods: 2}, {Kind: Evict}, {Kind: Drain, Node: "worker-1"}, {Kind: Scale, Replicas: 3},
			{Kind: Kill}, {Kind: Outage, Dependency: "db", For: 5 * time.Second},
			{Kind: Command, Command: []string{"./deploy.sh", "--note", "two words"}}, {Kind: Command, Command: []string{"sleep", "1"}},
		},
	}}, got)
}

func TestLoadReadsOtherSpellingsAlike(t *testing.T) {
	const plain = "requests:\n  - name: a\n    path: /x\n  - name: b\n    path: /x\n"
	want := mustLoad(t, plain)
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"empty documents": "---\n# nothing\n---\n" + plain + "---\n",
		"empty sections":  plain + "steps:\nbudgets:\n",
		"JSON":            `{"requests": [{"name": "a", "path": "/x"}, {"name": "b", "path": "/x"}]}`,
		"alias":           "requests: [{name: a, path: &p /x}, {name: b, path: *p}]",
		"merge":           "requests: [&a {name: a, path: /x}, {<<: *a, name: b}]",
	} {
		t.Run(name, func(t *testing.T) { equal(t, want, mustLoad(t, text)) })
	}
}

func TestLoadFindsTheScenariosOfAFolder(t *testing.T) {
	inFolder(t, map[string]string{
		"shop/b.yml": "repeat: 1", "shop/a.yaml": "repeat: 1\n---\nname: second", "shop/scenario.yaml": "repeat: 1",
		"shop/app.yaml": manifest, "shop/flow.yaml": "{apiVersion: v1, kind: Pod}", "shop/empty.yaml": "# nothing",
		"shop/crds.yaml": manifest + strings.Repeat("#", maxFileSize), "shop/kustomization.yaml": "resources: []",
		"shop/._a.yaml": "\x00", "shop/notes.txt": "x", "shop/deeper/c.yaml": "repeat: 1",
	})
	all, err := Load([]string{"shop"})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, s := range all {
		names = append(names, s.Name)
	}
	equal(t, []string{"a", "second", "b", "shop"}, names)
}

func TestLoadRefusesPaths(t *testing.T) {
	inFolder(t, map[string]string{
		"k8s/app.yaml": manifest, "a.yaml": "name: B", "b.yaml": "repeat: 1",
		"mixed/a.yaml": "repeat: 1", "mixed/b.yaml": manifest + "---\nsteps: [evict]",
	})
	for paths, want := range map[string]string{
		"k8s":           "k8s: no scenario",
		"k8s/app.yaml":  "app.yaml: this is a Kubernetes manifest, not a scenario: pass it with -f",
		"mixed":         "b.yaml:4: a scenario's file has no apiVersion",
		"absent.yaml":   "absent.yaml",
		"a.yaml b.yaml": `b.yaml:1: the scenario at a.yaml:1 is also named "b"`,
	} {
		_, err := Load(strings.Fields(paths))
		wantError(t, err, want)
	}
}
