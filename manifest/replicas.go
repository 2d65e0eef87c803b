package manifest

var autoscalers = []string{"HorizontalPodAutoscaler.autoscaling", "ScaledObject.keda.sh"}

// Replicas returns a workload's number of pods, or its autoscaler's minimum if that is more.
func (s Set) Replicas(workload Object) int64 {
	replicas, given := at[fields](workload.Object, "spec")["replicas"].(int64)
	if !given {
		replicas = 1
	}
	for _, scaler := range s.ofKind(autoscalers...) {
		replicas = max(replicas, minimumFor(scaler, workload))
	}
	return replicas
}

// minimumFor is 0 where the autoscaler is another workload's.
func minimumFor(scaler, workload Object) int64 {
	scaling := at[fields](scaler.Object, "spec")
	kind := at[string](scaling, "scaleTargetRef", "kind")
	if at[string](scaling, "scaleTargetRef", "name") != workload.GetName() || kind != "" && kind != workload.GetKind() {
		return 0
	}
	return max(at[int64](scaling, "minReplicas"), at[int64](scaling, "minReplicaCount"))
}

// keepScale gives a workload the pods that its skipped autoscaler would have kept.
func (a *adapter) keepScale(o Object) {
	spec := at[fields](o.Object, "spec")
	if spec == nil || !o.is("Deployment.apps", "StatefulSet.apps") {
		return
	}
	for _, scaler := range a.original.ofKind(autoscalers...) {
		if least := minimumFor(scaler, o); least > max(at[int64](spec, "replicas"), 1) {
			spec["replicas"] = least
			a.say("Set the replicas of %s to %d, the minimum of %s.", o.Ref(), least, scaler.Ref())
		}
	}
}
