package scenarios

import "time"

// StepKind is a sort of disruption.
type StepKind string

// The disruptions.
const (
	Restart  StepKind = "restart"
	Image    StepKind = "image"
	Upgrade  StepKind = "upgrade"
	Rollback StepKind = "rollback"
	Delete   StepKind = "delete"
	Evict    StepKind = "evict"
	Drain    StepKind = "drain"
	Scale    StepKind = "scale"
	Kill     StepKind = "kill"
	Outage   StepKind = "outage"
	Command  StepKind = "command"
)

// Step is one disruption. Each field serves the kinds that its comment names.
type Step struct {
	Kind StepKind
	// Image: the new image, and its container where the pod has several.
	Image     string
	Container string
	// Upgrade: the new manifests and kustomizations, or what changes in the scenario's chart.
	Manifests []string
	Kustomize []string
	Chart     Chart
	// Upgrade, Rollback: whether Helm does it. Complete sets it.
	ByHelm bool
	// Delete, Evict, Kill: how many pods. Zero means one for Delete and Kill, and all for Evict.
	Pods int
	// Drain: the node. Empty means the one with most of the workload's pods.
	Node string
	// Scale: the new number of pods.
	Replicas int
	// Outage: the workload to take away, as NAME or KIND/NAME, and for how long.
	Dependency string
	For        time.Duration
	// Command: the program and its arguments.
	Command []string
}
