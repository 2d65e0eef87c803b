package rollout

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lastcall/observe"
)

const (
	// A pod may wait this long for a node, once no other is leaving to make room.
	schedulingPatience = 10 * time.Second
	// Pods of an unknown controller have settled when they have all been ready and unchanged for this long.
	quietTime   = 2 * time.Second
	askInterval = 100 * time.Millisecond
)

// Progress follows pods from a change until they settle or stall.
type Progress struct {
	stage *Stage
	// began is on the observer's clock.
	began time.Duration
	// before has the pods that were there, with the crashes that they had had.
	before    map[string]int
	state     string
	changedAt time.Time
	// complete is what the controller said when it was last asked.
	complete bool
	askedAt  time.Time
	// excused has each pod's crashes from while others that it may need were not ready.
	excused map[string]int
}

// Follow starts from the pods as they are now.
func (s *Stage) Follow() *Progress {
	p := &Progress{stage: s, began: s.Observer.Now(), before: map[string]int{}, excused: map[string]int{}, changedAt: time.Now()}
	for _, pod := range s.Pods() {
		p.before[pod.Name] = pod.Crashes()
	}
	return p
}

// Changed reports whether any of the workload's pods has come or gone.
func (p *Progress) Changed() bool {
	pods := p.stage.Pods()
	return len(pods) != len(p.before) || slices.ContainsFunc(pods, func(pod observe.Pod) bool { return p.IsNew(pod) || pod.Deleted() })
}

// IsNew reports whether the pod came after Follow.
func (p *Progress) IsNew(pod observe.Pod) bool {
	_, old := p.before[pod.Name]
	return !old
}

// Settled reports whether the rollout is complete, every pod ready and the last old one gone.
func (p *Progress) Settled(ctx context.Context) (bool, error) {
	pods := p.stage.Pods()
	p.note(pods)
	if len(pods) == 0 || slices.ContainsFunc(pods, func(pod observe.Pod) bool { return pod.Deleted() || !pod.Ready }) {
		return false, nil
	}
	if p.stage.Workload != nil {
		if changed := p.changedAt.After(p.askedAt); changed || !p.complete && time.Since(p.askedAt) > askInterval {
			status, err := p.stage.Workload.Status(ctx)
			if err != nil {
				return false, err
			}
			p.complete, p.askedAt = status.Complete && status.Replicas == len(pods), time.Now()
		}
		return p.complete, nil
	}
	if slices.ContainsFunc(pods, func(pod observe.Pod) bool { return pod.Revision != pods[0].Revision }) {
		return false, nil
	}
	replaced := len(p.before) > 0 && len(pods) == len(p.before) && !slices.ContainsFunc(pods, func(pod observe.Pod) bool { return !p.IsNew(pod) })
	return replaced || p.Still() > quietTime, nil
}

// note marks the time when pods last came, went or became ready. Crashing is not progress.
func (p *Progress) note(pods []observe.Pod) {
	var state []byte
	for _, pod := range pods {
		state = fmt.Appendln(state, pod.Name, pod.Deleted(), pod.Ready && pod.Crashes() == p.before[pod.Name])
	}
	if string(state) != p.state {
		p.state, p.changedAt = string(state), time.Now()
	}
}

// Still is how long the workload's pods have not changed.
func (p *Progress) Still() time.Duration {
	return time.Since(p.changedAt)
}

// Stalled says why the workload's pods will not settle, as soon as that is known or else after timeout.
// A failing pod of any other object is only logged.
func (p *Progress) Stalled(timeout time.Duration) string {
	return p.findStallReason(p.stage.AllPods(), isTestedPod, p.stage.Observer.Refusal(p.began), timeout)
}

// FindDeployStallReason is Stalled for the first deployment, which also requires the long-running dependencies.
func (p *Progress) FindDeployStallReason(timeout time.Duration) string {
	return p.findStallReason(p.stage.AllPods(), isLongRunningPod, p.stage.Observer.Refusal(p.began), timeout)
}

// findStallReason returns why the required pods will not settle, or "". If the workload is not ready, the reason
// also names a failing pod that is not required, such as that of a migration Job.
func (p *Progress) findStallReason(all []observe.Pod, isRequired func(observe.Pod) bool, refusal string, timeout time.Duration) string {
	otherFailure := p.stage.reportStartFailures(slices.DeleteFunc(slices.Clone(all), isRequired))
	reason := p.checkRequiredPods(all, isRequired, refusal, timeout)
	workloadReady := slices.ContainsFunc(all, isTestedPod) && !slices.ContainsFunc(all, func(pod observe.Pod) bool { return pod.Tested && !pod.Ready })
	if reason == "" || otherFailure == "" || workloadReady {
		return reason
	}
	return reason + "; also, " + otherFailure
}

// checkRequiredPods returns why the required pods will not settle, or "". The other pods can only delay that result.
func (p *Progress) checkRequiredPods(all []observe.Pod, isRequired func(observe.Pod) bool, refusal string, timeout time.Duration) string {
	// The controller does nothing for this long after a pod is ready.
	minReady := specSeconds(p.stage.Tested, "minReadySeconds")
	impatient := p.Still() > schedulingPatience+minReady
	// Once a pod that is starting is ready, an old one goes and makes room.
	starting := slices.ContainsFunc(all, func(pod observe.Pod) bool {
		obstacle, _ := pod.Trouble()
		return pod.Tested && (obstacle == observe.Starting || obstacle == observe.Retrying)
	})
	var leaving time.Duration
	for _, pod := range all {
		if pod.Deleted() {
			leaving = max(leaving, pod.Grace)
		}
	}
	othersReady := !slices.ContainsFunc(all, func(pod observe.Pod) bool { return !pod.Tested && !pod.Ready })
	worst, why := observe.None, "the controller has not finished"
	for _, pod := range all {
		if !isRequired(pod) {
			continue
		}
		obstacle, what := pod.Trouble()
		if pod.Deleted() {
			obstacle, what = observe.Starting, "pod "+pod.Name+" has not gone"
		}
		if obstacle > worst {
			worst, why = obstacle, what
		}
		if !othersReady {
			p.excused[pod.Name] = pod.Crashes()
		}
		crashLoop := pod.Crashes() >= 4 || pod.Tested && p.IsNew(pod) && pod.Crashes()-p.excused[pod.Name] >= 2
		if obstacle == observe.Unstartable || obstacle == observe.Crashing && crashLoop ||
			obstacle == observe.Unscheduled && leaving == 0 && impatient && !p.stage.MayGrow && (!pod.Tested || !starting) {
			return what
		}
	}
	if worst == observe.None && refusal != "" && impatient {
		return "pods cannot be made: " + refusal
	}
	if timeout += max(leaving, minReady); p.Still() > timeout {
		if !slices.ContainsFunc(all, isTestedPod) {
			why = "no pod of the workload has appeared"
		}
		return fmt.Sprintf("nothing changed for %s, and %s", timeout, why)
	}
	return ""
}

// Describe sums up the workload's pods for a line of progress.
func (p *Progress) Describe() string {
	var ready, starting, stopping int
	for _, pod := range p.stage.Pods() {
		switch {
		case pod.Deleted():
			stopping++
		case pod.Ready:
			ready++
		default:
			starting++
		}
	}
	return fmt.Sprintf("%s ready, %d starting, %d stopping", countPods(ready), starting, stopping)
}
