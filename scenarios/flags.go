package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Flags is what the command line sets. An empty or nil field leaves the scenario's own value.
type Flags struct {
	Manifests, Kustomize []string
	// Chart's values and ImageArchives add to the scenario's.
	Chart         Chart
	ImageArchives []string
	// Short and Long are /path or METHOD /path. They replace or add the classes of those names.
	// Long may instead be a duration, which sets LongDuration and adds no class.
	Short, Long                       string
	Workload, Selector, Service, Port string
	URL, Attach                       string
	// Protocol is that of Short, Long and the default class.
	Protocol                               string
	TLS, AllowEgress                       *bool
	Repeat, Senders                        *int
	RoutingLag, DeployTimeout, StepTimeout *time.Duration
	// Rate is the requests per second of each short class, over all pods.
	Rate           string
	Replicas       *int
	SkipDrainCheck *bool
	// ExternalCluster is true if --context is given.
	ExternalCluster bool
}

// parsedFlags has the values that Flags holds as text. A zero field was not given.
type parsedFlags struct {
	protocol     Protocol
	classes      []Class
	longDuration time.Duration
	rate         float64
}

// parse checks the flags, and parses those that are text.
func (f *Flags) parse() (values parsedFlags, _ error) {
	var errs []error
	check := func(flag string, err error) {
		if err != nil {
			errs = append(errs, fmt.Errorf("--%s: %w", flag, err))
		}
	}
	var err error
	if f.Protocol != "" {
		values.protocol, err = parseProtocol(f.Protocol)
		check("protocol", err)
	}
	longRequest := f.Long
	if isDurationLike(f.Long) {
		longRequest = ""
		values.longDuration, err = parseLongDuration(f.Long)
		check("long", err)
	}
	if f.Rate != "" {
		values.rate, err = parseNumber(strings.TrimSpace(f.Rate), "/s", minRate, maxRate)
		check("rate", err)
	}
	if values.protocol.alwaysStreams() && f.Short == "" && longRequest == "" {
		check("protocol", fmt.Errorf("%s needs the stream's path: add --long /path", values.protocol))
	}
	for _, flag := range []struct{ name, request string }{{shortName, f.Short}, {longName, longRequest}} {
		if flag.request != "" {
			class, err := flagClass(flag.name, flag.request, cmp.Or(values.protocol, HTTP1))
			check(flag.name, err)
			values.classes = append(values.classes, class)
		}
	}
	if f.Selector != "" {
		_, err = parseSelector(f.Selector)
		check("selector", err)
		if f.Workload != "" {
			check("selector", errors.New("give --workload or --selector, not both"))
		}
	}
	if f.Port != "" {
		f.Port, err = parsePort(f.Port)
		check("port", err)
	}
	if f.URL != "" {
		_, err = parseURL(f.URL)
		check("url", err)
	}
	check("repeat", within(f.Repeat, 1, maxRepeat))
	check("replicas", within(f.Replicas, 1, maxPods))
	check("senders", within(f.Senders, 1, MaxSenders))
	check("routing-lag", within(f.RoutingLag, 0, maxDuration))
	check("deploy-timeout", within(f.DeployTimeout, time.Millisecond, maxDuration))
	check("step-timeout", within(f.StepTimeout, time.Millisecond, maxDuration))
	return values, errors.Join(errs...)
}

func within[T cmp.Ordered](given *T, least, most T) error {
	if given != nil && (*given < least || *given > most) {
		return fmt.Errorf("%v is not from %v to %v", *given, least, most)
	}
	return nil
}

func flagClass(name, text string, protocol Protocol) (Class, error) {
	request := Request{Path: strings.TrimSpace(text)}
	if method, path, ok := strings.Cut(request.Path, " "); ok && !strings.Contains(method, "/") {
		if protocol == GRPC || protocol == WebSocket {
			return Class{}, fmt.Errorf("%s takes a path with no method", protocol)
		}
		var err error
		if request.Method, err = parseMethod(method); err != nil {
			return Class{}, err
		}
		request.Path = strings.TrimSpace(path)
	}
	stream := protocol.alwaysStreams()
	return Class{
		Name: name, Protocol: protocol, Long: name == longName && !stream, Stream: stream,
		Chain: []Request{request.withDefaults(protocol)},
	}, request.checkUnchained(protocol)
}

// override puts the flags, and the classes that they give, over the scenario's own values.
func (s *Scenario) override(f Flags, values parsedFlags) {
	if len(f.Manifests) > 0 {
		s.Manifests = slices.Clone(f.Manifests)
	}
	if len(f.Kustomize) > 0 {
		s.Kustomize = slices.Clone(f.Kustomize)
	}
	s.Chart.Path, s.Chart.Release = cmp.Or(f.Chart.Path, s.Chart.Path), cmp.Or(f.Chart.Release, s.Chart.Release)
	s.Chart.Values, s.Chart.Set = slices.Concat(s.Chart.Values, f.Chart.Values), slices.Concat(s.Chart.Set, f.Chart.Set)
	s.ImageArchives = slices.Concat(f.ImageArchives, s.ImageArchives)
	if f.Workload != "" || f.Selector != "" {
		s.Workload, s.Selector = f.Workload, f.Selector
	}
	s.Service, s.Port, s.URL = cmp.Or(f.Service, s.Service), cmp.Or(f.Port, s.Port), cmp.Or(f.URL, s.URL)
	s.Attach, s.Senders = cmp.Or(f.Attach, s.Attach), *cmp.Or(f.Senders, &s.Senders)
	s.TLS = *cmp.Or(f.TLS, &s.TLS)
	s.AllowEgress = *cmp.Or(f.AllowEgress, &s.AllowEgress)
	s.Repeat = *cmp.Or(f.Repeat, &s.Repeat)
	s.RoutingLag = *cmp.Or(f.RoutingLag, &s.RoutingLag)
	s.DeployTimeout = *cmp.Or(f.DeployTimeout, &s.DeployTimeout)
	s.StepTimeout = *cmp.Or(f.StepTimeout, &s.StepTimeout)
	s.LongDuration = cmp.Or(values.longDuration, s.LongDuration)
	s.SkipDrainCheck = *cmp.Or(f.SkipDrainCheck, &s.SkipDrainCheck)
	s.Replicas, s.ExternalCluster = *cmp.Or(f.Replicas, &s.Replicas), f.ExternalCluster
	for _, class := range values.classes {
		if i := s.classIndex(class.Name); i >= 0 {
			s.Classes[i] = class
		} else {
			s.Classes = append(s.Classes, class)
		}
	}
}

func (s *Scenario) classIndex(name string) int {
	return slices.IndexFunc(s.Classes, func(c Class) bool { return c.Name == name })
}
