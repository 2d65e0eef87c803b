package cluster

// Guest is what a run needs to know of a cluster that has rules of its own.
type Guest struct {
	// AttachOnly says that no run will make a namespace.
	AttachOnly bool
	// Labels go on each run's namespace.
	Labels map[string]string
	// AgentRegistry is a repository to push the agent's image to.
	AgentRegistry string
	// PullSecret names a Secret with which to pull the agent's image. PullLogin is a Docker configuration to make one of.
	PullSecret string
	PullLogin  []byte
}
