package manifest

import (
	"fmt"
	"strings"
	"testing"
)

func registered(t *testing.T, ports, registryPort string, c Choice) (Target, error) {
	t.Helper()
	set, err := mustRead(t, deployment("nacos")+service("nacos", "selector: {app: nacos}, ports: [{port: 8848}]")+
		edit(deployment("orders"), "{name: http, containerPort: 8080}", ports)).Registry("nacos", registryPort)
	if err != nil {
		return Target{}, err
	}
	return set.SelectRegistered(c)
}

func TestRegisteredPodsNeedNoService(t *testing.T) {
	const two = "{name: web, containerPort: 8080}, {name: admin, containerPort: 9090}"
	for _, c := range []struct{ ports, registryPort, choice, want string }{
		{"{containerPort: 8080}", "8848", "", "deployment/orders 8080"},
		{two, "8848", "admin", "deployment/orders 9090"},
		{"", "8848", "7000", "deployment/orders 7000"},
		{two, "8848", "", "pick one with --port"},
		{"", "8848", "", "declares no containerPort"},
		{two, "80", "web", "service/nacos has no TCP port 80"},
	} {
		target, err := registered(t, c.ports, c.registryPort, Choice{Port: c.choice})
		got := fmt.Sprint(err)
		if err == nil {
			got = target.Workload.Ref() + " " + target.Port.TargetPort.String()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
