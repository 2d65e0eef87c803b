package main

import (
	"io"
	"strconv"

	"github.com/spf13/pflag"

	"lastcall/helm"
	"lastcall/manifest"
	"lastcall/scenarios"
)

// scenarioFlags declares the flags that override a scenario.
func scenarioFlags(flags *pflag.FlagSet, to *scenarios.Flags) {
	inputFlags(flags, to)
	flags.StringArrayVar(&to.ImageArchives, "image-archive", nil, "a `file` from docker save, or an OCI tar, to take images from; may be repeated")
	flags.StringVar(&to.Short, "short", "", "the short `request`, as /path or \"METHOD /path\" (default GET /)")
	flags.StringVar(&to.Long, "long", "", "your slowest request: its `duration`, such as 10s, or the request itself, as /path or \"METHOD /path\"")
	flags.BoolFunc("skip-drain-check", "allow a pass with no evidence that the pods drain in-flight requests", optional(&to.SkipDrainCheck, strconv.ParseBool))
	flags.StringVar(&to.Rate, "rate", "", "send `N` requests per second of each short class, over all pods")
	flags.Func("replicas", "test `N` replicas (default: the manifests' count, and on kind at most 3 for a Deployment)", optional(&to.Replicas, strconv.Atoi))
	flags.StringVar(&to.Protocol, "protocol", "", "`name` of the short and long requests' protocol: http, http2, grpc, websocket or sse")
	flags.StringVar(&to.Workload, "workload", "", "the workload under test, as `NAME` or KIND/NAME")
	flags.StringVar(&to.Selector, "selector", "", "`labels` of the pods under test, whatever controls them")
	flags.StringVar(&to.Service, "service", "", "`name` of the Service to send through")
	flags.StringVar(&to.Port, "port", "", "`name` or number of the Service's port")
	flags.StringVar(&to.URL, "url", "", "send through a proxy in the manifests, by the `URL` of its Service")
	flags.BoolFunc("tls", "speak TLS to the service", optional(&to.TLS, strconv.ParseBool))
	flags.BoolFunc("allow-egress", "let the pods reach more than their namespace and DNS", optional(&to.AllowEgress, strconv.ParseBool))
	flags.Func("repeat", "go through the steps `N` times", optional(&to.Repeat, strconv.Atoi))
	flags.Func("senders", "share the load among `N` pods (default: as many as the rates need)", optional(&to.Senders, strconv.Atoi))
	flags.Func("routing-lag", "test as behind a load balancer that takes this `time` to drop a pod", optional(&to.RoutingLag, scenarios.ParseDuration))
	flags.Func("deploy-timeout", "`time` to wait for a healthy service (default 5m)", optional(&to.DeployTimeout, scenarios.ParseDuration))
	flags.Func("step-timeout", "`time` that a step may go without progress (default 2m)", optional(&to.StepTimeout, scenarios.ParseDuration))
}

// inputFlags declares the flags that say where the manifests come from.
func inputFlags(flags *pflag.FlagSet, to *scenarios.Flags) {
	flags.StringArrayVarP(&to.Manifests, "filename", "f", nil, "manifests: a `path` to a file or folder, or - for standard input; may be repeated")
	flags.StringArrayVarP(&to.Kustomize, "kustomize", "k", nil, "a `folder` with a kustomization; may be repeated")
	flags.StringVar(&to.Chart.Path, "chart", "", "a Helm chart: the `path` of a folder or a .tgz file")
	flags.StringArrayVar(&to.Chart.Values, "values", nil, "a `file` of values for the chart; may be repeated")
	flags.StringArrayVar(&to.Chart.Set, "set", nil, "a value for the chart, as `NAME=VALUE`; may be repeated")
	flags.StringVar(&to.Chart.Release, "release", "", "`name` of the Helm release (default the chart's)")
}

// inputOf renders what inputFlags name.
func inputOf(from scenarios.Flags, stdin io.Reader) (input manifest.Input, err error) {
	input = manifest.Input{Paths: from.Manifests, Stdin: stdin, Kustomize: from.Kustomize}
	_, input.Texts, err = helm.Render(from.Chart)
	return input, err
}

// optional sets a pointer only if its flag is given.
func optional[T any](to **T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*to = &value
		return err
	}
}
