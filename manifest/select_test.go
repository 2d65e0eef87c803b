package manifest

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"lastcall/fixtures"
)

func TestSelect(t *testing.T) {
	const toA = "selector: {app: a}, ports: [{port: 80, targetPort: http}]"
	a, front := deployment("a"), service("a", toA)
	b := deployment("b") + service("b", "selector: {app: b}, ports: [{port: 81}]")
	headless := service("peers", "clusterIP: None, "+toA)
	twoPorts := service("a", "selector: {app: a}, ports: [{name: web, port: 80}, {name: admin, port: 90}, {port: 53, protocol: UDP}]")
	twin := edit(a, "Deployment", "StatefulSet")
	var crowd string
	for i := range mostListed + 2 {
		crowd += deployment(fmt.Sprint("w", i))
	}
	rollout := edit(a, "apps/v1", "argoproj.io/v1alpha1", "Deployment", "Rollout")
	for name, c := range map[string]struct {
		text   string
		choice Choice
		want   string
	}{
		"alone":            {a + front, Choice{}, "deployment/a app=a service/a 80>http"},
		"beside a worker":  {deployment("worker") + a + front, Choice{}, "deployment/a app=a"},
		"by name":          {a + front + b, Choice{Workload: "b"}, "deployment/b app=b service/b 81>81"},
		"by Service":       {a + front + b, Choice{Service: "svc/b"}, "deployment/b app=b service/b"},
		"by short kind":    {a + twin + front, Choice{Workload: "sts/a"}, "statefulset/a app=a"},
		"by label":         {rollout + front + b, Choice{Selector: "app=a"}, "none app=a service/a"},
		"operator's pods":  {front, Choice{Selector: "cluster=x"}, "none cluster=x service/a"},
		"headless twin":    {a + headless + front, Choice{}, "service/a 80>http headless=false"},
		"headless":         {a + headless, Choice{}, "service/peers 80>http headless=true"},
		"port by name":     {a + twoPorts, Choice{Port: "admin"}, "90>90"},
		"port by number":   {a + twoPorts, Choice{Port: "80"}, "80>80"},
		"two workloads":    {a + front + b, Choice{}, "deployment/a, deployment/b; pick one with --workload"},
		"many workloads":   {crowd, Choice{}, "deployment/w19, and 2 more; pick one"},
		"two Services":     {a + front + service("c", toA), Choice{}, "service/a, service/c; pick one with --service"},
		"two ports":        {a + twoPorts, Choice{}, "80 (web), 90 (admin); pick one with --port"},
		"two kinds":        {a + twin + front, Choice{Workload: "a"}, "write one of deployment/a, statefulset/a"},
		"UDP":              {a + twoPorts, Choice{Port: "53"}, `no TCP port "53"`},
		"unknown workload": {a + front, Choice{Workload: "x"}, `no workload "x" in the manifests, which have deployment/a`},
		"unknown kind":     {a + front, Choice{Workload: "job/a"}, "the kind must be"},
		"unknown Service":  {a + front, Choice{Service: "x"}, `no Service "x"`},
		"no workload":      {front, Choice{}, `no Deployment, StatefulSet or DaemonSet, only the kinds ["Service"]`},
		"no Service":       {a, Choice{}, "stdin:1: deployment/a has no Service"},
		"mismatch":         {a + edit(front, "app: a", "app: x"), Choice{}, "{app=a}, but service/a (stdin:14) selects {app=x}"},
		"own mismatch":     {edit(a, "matchLabels: {app: a}", "matchLabels: {app: x}") + front, Choice{}, "make them agree"},
		"undeclared port":  {a + edit(front, "http", "web"), Choice{}, `stdin:14: service/a has the targetPort "web"`},
		"zero replicas":    {edit(a, "  selector:", "  replicas: 0\n  selector:") + front, Choice{}, "has 0 replicas"},
		"bad selector":     {a + front, Choice{Selector: "a in"}, "invalid selector"},
	} {
		t.Run(name, func(t *testing.T) {
			target, err := mustRead(t, c.text).Select(c.choice)
			got := fmt.Sprint(err)
			if err == nil {
				got = "none"
				if target.Workload != nil {
					got = target.Workload.Ref()
				}
				got += fmt.Sprintf(" %s %s %d>%s headless=%v", target.Selector, target.Service.Ref(), target.Port.Port, &target.Port.TargetPort, target.Headless)
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want it to have %q", got, c.want)
			}
		})
	}
}

func TestEveryFixtureSelects(t *testing.T) {
	for _, c := range fixtures.Cases {
		t.Run(c.Name, func(t *testing.T) {
			dir := t.TempDir()
			if _, err := c.Write(dir); err != nil {
				t.Fatal(err)
			}
			set, err := Input{Paths: []string{filepath.Join(dir, "app.yaml")}}.Read()
			if err != nil {
				t.Fatal(err)
			}
			target, err := set.Select(Choice{Workload: "app"})
			if err != nil || target.Service.Ref() != "service/app" || target.Port.TargetPort.IntVal != 8080 {
				t.Errorf("got %+v, %v", target, err)
			}
			if _, changes := set.Adapt(Options{Namespace: "run", Service: "app"}); len(changes) > 0 {
				t.Errorf("unexpected changes: %q", changes)
			}
		})
	}
}

func TestGateway(t *testing.T) {
	set := mustRead(t, service("proxy", "selector: {app: p}, ports: [{port: 80}]")+service("peers", "clusterIP: None, selector: {app: p}"))
	if gateway, rest, err := set.Gateway("proxy", "80"); err != nil || gateway.Port.Port != 80 || rest.refs() != "service/peers" {
		t.Errorf("got %+v and %s: %v", gateway, rest.refs(), err)
	}
	_, _, err := set.Gateway("proxy", "443")
	wantError(t, err, "has no TCP port 443")
	_, _, err = set.Gateway("peers", "80")
	wantError(t, err, "needs a cluster IP")
}
