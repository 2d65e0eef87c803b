package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	defaultTimeout       = 10 * time.Second
	defaultLongTimeout   = 2 * time.Minute
	defaultRecovery      = time.Minute
	defaultDeployTimeout = 5 * time.Minute
	defaultStepTimeout   = 2 * time.Minute
	defaultOutage        = 10 * time.Second
)

// Complete puts the flags over the scenario, fills in the defaults, and checks that it can run.
// The scenario may be one that Load gave, or the zero value.
func (s *Scenario) Complete(flags Flags) error {
	values, err := flags.parse()
	if err != nil {
		return err
	}
	s.Classes, s.Steps = slices.Clone(s.Classes), slices.Clone(s.Steps)
	s.override(flags, values)
	s.addShortClass(values.protocol)
	for i := range s.Classes {
		if class := &s.Classes[i]; !class.Long && !class.Stream {
			class.Rate = cmp.Or(values.rate, class.Rate)
		}
	}
	s.fillDefaults()
	s.markHelmSteps()
	return s.checkRunnable()
}

// addShortClass makes sure of a quick request, without which a fault of a few milliseconds goes unseen.
func (s *Scenario) addShortClass(protocol Protocol) {
	if slices.ContainsFunc(s.Classes, func(c Class) bool { return !c.Long && !c.Stream }) {
		return
	}
	if protocol == "" || protocol.alwaysStreams() {
		protocol = HTTP1
		if len(s.Classes) > 0 && !slices.ContainsFunc(s.Classes, func(c Class) bool { return c.Protocol != GRPC }) {
			protocol = GRPC
		}
	}
	name := shortName
	for n := 2; s.classIndex(name) >= 0; n++ {
		name = fmt.Sprintf("%s-%d", shortName, n)
	}
	request := Request{Expect: Expect{AsAtRest: true}}.withDefaults(protocol)
	s.Classes = slices.Insert(s.Classes, 0, Class{Name: name, Protocol: protocol, Chain: []Request{request}})
}

func (s *Scenario) fillDefaults() {
	for i := range s.Classes {
		c := &s.Classes[i]
		if c.Long {
			c.Timeout = cmp.Or(c.Timeout, defaultLongTimeout)
		}
		c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	}
	if len(s.Steps) == 0 {
		s.Steps = []Step{{Kind: Restart}}
	}
	for i := range s.Steps {
		if step := &s.Steps[i]; step.Kind == Outage {
			step.For = cmp.Or(step.For, defaultOutage)
		}
	}
	s.Repeat = cmp.Or(s.Repeat, 1)
	s.Recovery = cmp.Or(s.Recovery, defaultRecovery)
	s.DeployTimeout = cmp.Or(s.DeployTimeout, defaultDeployTimeout)
	s.StepTimeout = cmp.Or(s.StepTimeout, defaultStepTimeout)
}

func (s *Scenario) checkRunnable() error {
	var where string
	if s.Name != "" {
		where = fmt.Sprintf("scenario %s: ", s.Name)
	}
	var errs []error
	if s.Attach != "" {
		if err := s.checkAttach(); err != nil {
			return fmt.Errorf("%s%w", where, err)
		}
	} else if len(s.Manifests)+len(s.Kustomize) == 0 && !s.Chart.Given() {
		errs = append(errs, fmt.Errorf("%sno manifests to deploy: pass them with -f, -k or --chart, or list them under a scenario's manifests key", where))
	}
	if s.SkipDrainCheck && s.LongDuration > 0 {
		errs = append(errs, fmt.Errorf("%sgive --skip-drain-check (skipDrainCheck) or a long duration, not both: "+
			"the duration %s configures the drain check", where, s.LongDuration))
	}
	if s.Replicas > 0 && s.Selector != "" {
		errs = append(errs, fmt.Errorf("%s--replicas (replicas) needs a Deployment or StatefulSet, and a selector names none: use --workload", where))
	}
	if s.URL != "" && s.RoutingLag > 0 {
		errs = append(errs, fmt.Errorf("%sgive a URL or a routing lag, not both: the proxy behind the URL has a lag of its own", where))
	}
	if s.Registry != nil && (s.URL != "" || s.RoutingLag > 0) {
		errs = append(errs, fmt.Errorf("%sa registry rules out a URL and a routing lag: its callers dial the pods, and their lag is registry.cacheTime", where))
	}
	for i, step := range s.Steps {
		if step.Chart.Given() && s.Chart.Path == "" {
			errs = append(errs, fmt.Errorf("%sstep %d upgrades a Helm release, and there is none: name its chart with --chart, or the chart key", where, i+1))
		}
		if s.Selector != "" && stepForms[step.Kind].needsWorkload && !step.ByHelm {
			errs = append(errs, fmt.Errorf("%sstep %d, %s, changes a workload, and a selector names none: "+
				"name the workload, or use a step such as command, upgrade, delete or evict", where, i+1, step.Kind))
		}
	}
	return errors.Join(errs...)
}
