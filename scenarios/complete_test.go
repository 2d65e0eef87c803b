package scenarios

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"lastcall/fixtures"
)

func TestCompleteFillsAZeroScenario(t *testing.T) {
	want := Scenario{
		Manifests: []string{"k8s"}, Steps: []Step{{Kind: Restart}}, Repeat: 1,
		Recovery: time.Minute, DeployTimeout: 5 * time.Minute, StepTimeout: 2 * time.Minute,
		Classes: []Class{{Name: "short", Protocol: HTTP1, Timeout: 10 * time.Second,
			Chain: []Request{{Method: "GET", Path: "/", Expect: Expect{AsAtRest: true}}}}},
	}
	var s Scenario
	for range 2 {
		equal(t, nil, s.Complete(Flags{Manifests: []string{"k8s"}}))
		equal(t, want, s)
	}
}

func TestFlagsWin(t *testing.T) {
	s := mustLoad(t, "{manifests: app.yaml, selector: a=b, service: a, port: 80, tls: true, allowEgress: true, "+
		"repeat: 5, routingLag: 9s, timeouts: {deploy: 9s, step: 9s}, steps: [restart, outage: db]}")
	equal(t, nil, s.Complete(Flags{
		Manifests: []string{"k8s"}, Workload: "web", Service: "web", Port: "http", TLS: new(false), AllowEgress: new(false),
		Repeat: new(2), RoutingLag: new(time.Duration(0)), DeployTimeout: new(time.Second), StepTimeout: new(time.Hour),
	}))
	s.Classes = nil
	equal(t, Scenario{
		Name: "s", Dir: ".", Manifests: []string{"k8s"}, Workload: "web", Service: "web", Port: "http", Repeat: 2,
		Recovery: time.Minute, DeployTimeout: time.Second, StepTimeout: time.Hour,
		Steps: []Step{{Kind: Restart}, {Kind: Outage, Dependency: "db", For: 10 * time.Second}},
	}, s)
}

func TestCompleteSettlesTheClasses(t *testing.T) {
	const health = "short grpc gRPC " + HealthCheck + " 10s"
	for _, c := range []struct {
		requests string
		flags    Flags
		want     []string
	}{
		{"", Flags{Long: "post /report"}, []string{"short http GET / 10s", "long http POST /report 2m0s"}},
		{"{name: short, path: /old}, {name: b}", Flags{Short: "/new"}, []string{"short http GET /new 10s", "b http GET / 10s"}},
		{"", Flags{Protocol: "grpc"}, []string{health}},
		{"{name: long, protocol: grpc, path: /a.B/C}", Flags{}, []string{health, "long grpc gRPC /a.B/C 2m0s"}},
		{"{name: long, long: false}", Flags{Protocol: "http2"}, []string{"long http GET / 10s"}},
		{"", Flags{Protocol: "sse", Long: "/events"}, []string{"short http GET / 10s", "long sse GET /events 10s"}},
		{"{name: short, protocol: sse}", Flags{}, []string{"short-2 http GET / 10s", "short sse GET / 10s"}},
	} {
		s := mustLoad(t, "{manifests: app.yaml, requests: ["+c.requests+"]}")
		equal(t, nil, s.Complete(c.flags))
		var got []string
		for _, class := range s.Classes {
			got = append(got, fmt.Sprintf("%s %s %s %s", class.Name, class.Protocol, class.Describe().Links[0].Label, class.Timeout))
		}
		equal(t, c.want, got)
	}
}

func TestCompleteRefuses(t *testing.T) {
	for want, flags := range map[string]Flags{
		"no manifests":                         {},
		"step 1, restart, changes a workload":  {Manifests: []string{"k8s"}, Selector: "app=a"},
		"--workload or --selector":             {Workload: "a", Selector: "app=a"},
		"--short: a path starts with /":        {Short: "orders"},
		`--long: unknown method "GTE"`:         {Long: "GTE /"},
		`--long: unknown placeholder "id"`:     {Long: "/{{id}}"},
		"grpc takes a path with no method":     {Protocol: "grpc", Short: "GET /a.B/C"},
		`--protocol: unknown protocol "grcp"`:  {Protocol: "grcp"},
		"websocket needs the stream's path":    {Protocol: "websocket"},
		"--port":                               {Port: "0"},
		"--repeat: 0 is not from 1 to 1000":    {Repeat: new(0)},
		"--routing-lag: -1s is not from 0s to": {RoutingLag: new(-time.Second)},
	} {
		wantError(t, new(Scenario).Complete(flags), want)
	}
}

func TestEveryFixtureLoadsAndCompletes(t *testing.T) {
	for _, c := range fixtures.Cases {
		t.Run(c.Name, func(t *testing.T) {
			dir := t.TempDir()
			if _, err := c.Write(dir); err != nil {
				t.Fatal(err)
			}
			equal(t, []string{c.Name}, completeAll(t, dir))
		})
	}
}

func TestExamplesLoadAndComplete(t *testing.T) {
	equal(t, []string{"release", "restart", "streams"}, completeAll(t, "examples"))
	equal(t, len(must(filepath.Glob("examples/spring/*.yaml"))), len(completeAll(t, "examples/spring")))
}

func completeAll(t *testing.T, dir string) (names []string) {
	t.Helper()
	all, err := Load([]string{dir})
	equal(t, nil, err)
	for _, s := range all {
		equal(t, nil, s.Complete(Flags{}))
		names = append(names, s.Name)
	}
	return names
}

func TestRateFlagSetsShortClasses(t *testing.T) {
	for requests, expected := range map[string][]float64{
		"":                               {12.5},
		"{name: long, rate: 2}":          {12.5, 2},
		"{name: a, rate: 90}, {name: b}": {12.5, 12.5},
		"{name: events, protocol: sse}":  {12.5, 0},
	} {
		s := mustLoad(t, "{manifests: app.yaml, requests: ["+requests+"]}")
		equal(t, nil, s.Complete(Flags{Rate: "12.5/s"}))
		var rates []float64
		for _, class := range s.Classes {
			rates = append(rates, class.Rate)
		}
		equal(t, expected, rates)
	}
	for _, rate := range []string{"0", "-1", "100001", "NaN", "fast"} {
		wantError(t, new(Scenario).Complete(Flags{Rate: rate}), "--rate: expected a number from 0.01 to 100000")
	}
}

func TestReplicas(t *testing.T) {
	s := mustLoad(t, "{manifests: app.yaml, replicas: 5}")
	equal(t, nil, s.Complete(Flags{}))
	equal(t, 5, s.Replicas)
	equal(t, nil, s.Complete(Flags{Replicas: new(7)}))
	equal(t, 7, s.Replicas)
	for expected, flags := range map[string]Flags{
		"--replicas: 0 is not from 1 to 1000":    {Replicas: new(0)},
		"(replicas) cannot be used with attach":  {Replicas: new(2), Attach: "shop/orders"},
		"StatefulSet, and a selector names none": {Replicas: new(2), Selector: "app=a"},
	} {
		wantError(t, new(Scenario).Complete(flags), expected)
	}
}
