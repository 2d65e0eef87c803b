// Package rollout disrupts a workload, with a file for each way, and tells when it has settled.
package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"lastcall/cluster"
	"lastcall/diagnose"
	"lastcall/helm"
	"lastcall/manifest"
	"lastcall/observe"
	"lastcall/scenarios"
)

// Stage is what disruptions act on.
type Stage struct {
	Namespace *cluster.Namespace
	Observer  *observe.Observer
	// Workload is nil where pods are chosen by label.
	Workload *Workload
	// Manifests is what was deployed, and Upgrade applies a step's manifests over it.
	Manifests manifest.Set
	Upgrade   func(context.Context, scenarios.Step) error
	// Release is nil unless a chart was installed.
	Release *helm.Release
	// Local has the side-loaded images.
	Local map[string]bool
	// Dir is where commands run.
	Dir string
	// Timeout bounds a wait in which nothing changes.
	Timeout time.Duration
	// MayGrow says that the cluster may add a node for a pod that has none.
	MayGrow bool
	// Tested is Workload's manifest.
	Tested *manifest.Object
	Say    func(format string, args ...any)

	loans []*loan
	// reportedOwners has a key from formatOwnerKey for each owner whose pod failure has been logged.
	reportedOwners sync.Map
}

// Disruption is a step that is ready to be carried out.
type Disruption struct {
	// Label is such as "a rolling restart".
	Label string
	// Hurts marks one that must lose requests.
	Hurts bool
	// Act returns when the disruption's own work is done, which may be long before the pods settle.
	Act func(context.Context) error
	// Finish, if set, is called once the pods have settled.
	Finish func(context.Context) error
}

// ErrBlocked marks an error from Act that is the workload's doing: the disruption cannot finish.
var ErrBlocked = errors.New("blocked")

// toEnvironmentError turns an ErrBlocked that another object caused into a plain error, so that it does not fail the workload.
func toEnvironmentError(err error) error {
	if errors.Is(err, ErrBlocked) {
		return errors.New(err.Error())
	}
	return err
}

var disruptions = map[scenarios.StepKind]func(*Stage, scenarios.Step) (Disruption, error){
	scenarios.Restart:  (*Stage).restart,
	scenarios.Image:    (*Stage).image,
	scenarios.Upgrade:  (*Stage).upgrade,
	scenarios.Rollback: (*Stage).rollback,
	scenarios.Delete:   (*Stage).delete,
	scenarios.Kill:     (*Stage).kill,
	scenarios.Evict:    (*Stage).evict,
	scenarios.Drain:    (*Stage).drain,
	scenarios.Scale:    (*Stage).scale,
	scenarios.Outage:   (*Stage).outage,
	scenarios.Command:  (*Stage).command,
}

// Plan prepares a step, for the pods as they are now.
func (s *Stage) Plan(step scenarios.Step) (Disruption, error) {
	if step.ByHelm {
		return s.byHelm(step), nil
	}
	disruption, err := disruptions[step.Kind](s, step)
	if changed := Changes(step, s.Manifests, s.Tested); changed != nil && s.Namespace.Attached {
		disruption.Act = s.reversibly(NewWorkload(s.Namespace, changed), disruption.Act)
	}
	return disruption, err
}

// AllPods lists the pods that are the run's business: in the user's namespace, only the workload's.
func (s *Stage) AllPods() []observe.Pod {
	if s.Namespace.Attached {
		return s.Pods()
	}
	return s.Observer.Pods()
}

// Pods lists the workload's pods, those on their way out too.
func (s *Stage) Pods() []observe.Pod {
	return slices.DeleteFunc(s.Observer.Pods(), func(p observe.Pod) bool { return !p.Tested })
}

// Check finds, before any cluster is made, what would stop a step.
func Check(step scenarios.Step, set manifest.Set, workload *manifest.Object) error {
	if step.ByHelm {
		return nil
	}
	switch step.Kind {
	case scenarios.Restart, scenarios.Image, scenarios.Rollback:
		if strategy := field(workload, "spec", "updateStrategy", "type"); strategy == "OnDelete" {
			return fmt.Errorf("%s updates its pods only when they are deleted: use a delete or an evict step", workload.Ref())
		}
		if field(workload, "spec", "paused") == true {
			return fmt.Errorf("%s is paused, so it would never roll out", workload.Ref())
		}
		if step.Kind == scenarios.Image {
			_, _, err := containerToUpdate(step, workload.Template().Spec)
			return err
		}
	case scenarios.Scale:
		return checkScalable(workload)
	case scenarios.Outage:
		dependency, err := set.Find(step.Dependency)
		if err != nil {
			return err
		}
		if workload != nil && dependency.Ref() == workload.Ref() {
			return fmt.Errorf("%s is the workload under test, not a dependency of it", dependency.Ref())
		}
		return checkScalable(dependency)
	case scenarios.Command:
		return checkCommand(step)
	}
	return nil
}

func countPods(n int) string {
	return diagnose.Counted(n, "pod")
}

// await polls until done, or gives ErrBlocked with the reason that done last gave.
func await(ctx context.Context, timeout time.Duration, done func() (why string, err error)) error {
	for deadline := time.Now().Add(timeout); ; {
		why, err := done()
		if why == "" || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%w for %s: %s", ErrBlocked, timeout, why)
		}
		if err := sleep(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
