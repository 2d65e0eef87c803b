package scenarios

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

var attachForm = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}/([A-Za-z.]+/)?[a-z0-9][a-z0-9.-]{0,252}$`)

// Attached splits Attach into the namespace, and the workload as NAME or KIND/NAME.
func (s *Scenario) Attached() (namespace, workload string) {
	namespace, workload, _ = strings.Cut(s.Attach, "/")
	return namespace, workload
}

// checkAttach refuses what would deploy something into the user's namespace.
func (s *Scenario) checkAttach() error {
	switch {
	case !attachForm.MatchString(s.Attach):
		return fmt.Errorf("cannot attach to %q: write NAMESPACE/NAME or NAMESPACE/KIND/NAME, such as shop/orders", s.Attach)
	case len(s.Manifests)+len(s.Kustomize) > 0 || s.Chart.Given():
		return errors.New("attach or give manifests, not both: a run that attaches deploys nothing")
	case s.Workload != "" || s.Selector != "":
		return errors.New("attach names the workload already: leave out workload and selector")
	case s.Replicas > 0:
		return errors.New("--replicas (replicas) cannot be used with attach, which tests the live workload's replica count: use a scale step")
	case s.Tool != nil:
		return errors.New("a run that attaches cannot start a load tool: run yours beside it")
	}
	for i, step := range s.Steps {
		if step.Kind == Upgrade {
			return fmt.Errorf("step %d applies manifests, which a run that attaches could not put back: use an image or a command step", i+1)
		}
	}
	return nil
}
