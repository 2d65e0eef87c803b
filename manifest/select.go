package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Choice is what the user said about the service to test. Any field may be empty.
type Choice struct {
	// Workload is NAME or KIND/NAME.
	Workload string
	// Selector chooses pods by label, whatever controls them. It wins over Workload.
	Selector string
	Service  string
	// Port is the name or the number of one of the Service's ports.
	Port string
}

// Target is the service to test.
type Target struct {
	// Workload is nil where pods are chosen by label.
	Workload *Object
	Selector labels.Selector
	Service  Object
	// Port has its protocol and target port filled in, as the API server would.
	Port     corev1.ServicePort
	Headless bool
}

// Select finds the pods, the Service and the port to test. It never guesses between equals.
func (s Set) Select(c Choice) (Target, error) {
	services, err := s.services(c.Service)
	if err != nil {
		return Target{}, err
	}
	var t Target
	if c.Selector != "" {
		t.Selector, services, err = s.byLabel(c.Selector, services)
	} else {
		t.Workload, t.Selector, services, err = s.byWorkload(c.Workload, services)
	}
	if err != nil {
		return Target{}, err
	}
	if t.Service, err = soleService(services, c.Port); err != nil {
		return Target{}, err
	}
	t.Headless = isHeadless(t.Service)
	if t.Port, err = choosePort(t.Service, c.Port); err != nil {
		return Target{}, err
	}
	if t.Workload != nil {
		if pod := t.Workload.Template(); PortOf(&pod.Spec, t.Port.TargetPort) == 0 {
			return Target{}, t.Service.errorf("has the targetPort %q, but no container of %s (%s) declares a TCP port of that name; name the containerPort, or use its number",
				t.Port.TargetPort.String(), t.Workload.Ref(), t.Workload.Where())
		}
	}
	return t, nil
}

// services returns the Service of that name, or with no name all of them.
func (s Set) services(name string) (Set, error) {
	all := s.Services()
	if name == "" {
		return all, nil
	}
	if kind, bare, ok := strings.Cut(name, "/"); ok && slices.Contains([]string{"service", "services", "svc"}, strings.ToLower(kind)) {
		name = bare
	}
	if found := all.named(name); len(found) > 0 {
		return found, nil
	}
	return nil, fmt.Errorf("no Service %q in the manifests, which have %s", name, all.refs())
}

func (s Set) byWorkload(ref string, services Set) (w *Object, selector labels.Selector, inFront Set, err error) {
	if ref != "" {
		w, err = s.Find(ref)
	} else {
		w, err = s.soleWorkload(services)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	if selector, err = podSelector(w); err != nil {
		return nil, nil, nil, err
	}
	if len(services) == 0 {
		return nil, nil, nil, w.errorf("has no Service in the manifests; add the file that defines it with -f")
	}
	if inFront = services.selecting(w.podLabels()); len(inFront) == 0 {
		return nil, nil, nil, w.errorf("labels its pods {%s}, but %s; fix the selector or the labels", w.podLabels(), services.selectors())
	}
	return w, selector, inFront, nil
}

func (s Set) byLabel(text string, services Set) (labels.Selector, Set, error) {
	selector, err := labels.Parse(text)
	if err != nil || selector.Empty() {
		return nil, nil, fmt.Errorf("invalid selector %q; write it as for kubectl, such as app=orders", text)
	}
	if len(services) == 0 {
		return nil, nil, errors.New("the manifests have no Service; add the file that defines it with -f")
	}
	pods := s.where(func(o Object) bool { return len(o.podLabels()) > 0 && selector.Matches(o.podLabels()) })
	inFront := services.where(func(service Object) bool {
		if len(pods) == 0 {
			return selector.Matches(serviceSelector(service))
		}
		return slices.ContainsFunc(pods, func(o Object) bool { return selects(service, o.podLabels()) })
	})
	switch {
	case len(inFront) > 0:
		return selector, inFront, nil
	case len(pods) == 0:
		// An operator may make the pods, with labels that the manifests do not show.
		return selector, services, nil
	}
	return nil, nil, pods[0].errorf("labels its pods {%s}, but %s; fix the selector or the labels", pods[0].podLabels(), services.selectors())
}
