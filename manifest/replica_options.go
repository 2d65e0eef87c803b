package manifest

import "slices"

// ReplicaOptions sets the replica count of the workload under test. The zero value changes nothing.
type ReplicaOptions struct {
	// WorkloadRef is the Ref of the workload under test.
	WorkloadRef string
	// Count, unless zero, replaces the count that the manifests declare.
	Count int64
	// Limit, unless zero, is the maximum count. It applies only if Count is zero.
	Limit int64
	// Deployed is the first revision, which supplies the objects that an upgrade's manifests omit.
	Deployed Set
}

// EffectiveReplicas returns the number of pods that o, an object of s, has after Adapt.
func (options ReplicaOptions) EffectiveReplicas(s Set, o Object) int64 {
	if o.Ref() == options.WorkloadRef {
		if change, ok := options.computeChange(s); ok {
			return change.to
		}
	}
	return s.Replicas(o)
}

// replicaChange is a change to the replica count of the workload under test.
type replicaChange struct {
	workload Object
	// from is the declared count, and to is the count under test.
	from, to int64
	// workloads has all workloads that are deployed once the revision is applied.
	workloads Set
}

// computeChange returns the change for revision s, and false if the declared count applies.
func (options ReplicaOptions) computeChange(s Set) (replicaChange, bool) {
	if options.Count == 0 && options.Limit == 0 {
		return replicaChange{}, false
	}
	workloads := s.Workloads()
	for _, deployed := range options.Deployed.Workloads() {
		if workloads.indexOfRef(deployed.Ref()) < 0 {
			workloads = append(workloads, deployed)
		}
	}
	index := workloads.indexOfRef(options.WorkloadRef)
	if index < 0 {
		return replicaChange{}, false
	}
	workload, autoscalerSource := workloads[index], s
	if at[fields](workload.Object, "spec")["replicas"] == nil || s.indexOfRef(options.WorkloadRef) < 0 {
		autoscalerSource = slices.Concat(s, options.Deployed)
	}
	change := replicaChange{workload: workload, from: autoscalerSource.Replicas(workload), to: options.Count, workloads: workloads}
	if options.Count > 0 {
		return change, true
	}
	change.to = options.Limit
	return change, change.from > options.Limit
}

func (s Set) indexOfRef(ref string) int {
	return slices.IndexFunc(s, func(o Object) bool { return o.Ref() == ref })
}

// newReplicaSetter returns the adaptation that sets each workload's replica count. Where it lowers the count of
// the workload under test, it also rescales that workload's strategy and PodDisruptionBudgets.
func newReplicaSetter(a *adapter) func(Object) {
	options := a.Replicas
	if a.Room == nil {
		options.Limit = 0
	}
	change, changed := options.computeChange(a.original)
	return func(o Object) {
		switch {
		case changed && o.Ref() == options.WorkloadRef && o.is("Deployment.apps", "StatefulSet.apps"):
			ensureMapping(o.Object, "spec")["replicas"] = change.to
			strategy := formatSettings(change.rescaleStrategy(o))
			if options.Count == 0 {
				a.say("Lowered the replicas of %s from %d to %d%s, to fit the kind cluster; --replicas %[2]d tests all of them.",
					o.Ref(), change.from, change.to, strategy)
			} else if change.from != change.to {
				a.say("Changed the replicas of %s from %d to %d%s, as --replicas or the replicas key specifies.", o.Ref(), change.from, change.to, strategy)
			}
		case changed && o.is("PodDisruptionBudget.policy"):
			if setting := change.rescaleBudget(o); setting != "" {
				a.say("Set %s in %s, to match the lower replica count of %s.", setting, o.Ref(), options.WorkloadRef)
			}
		default:
			a.keepScale(o)
		}
	}
}
