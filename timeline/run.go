package timeline

import "time"

// Header opens a recording.
type Header struct {
	Format   int       `json:"format"`
	Version  string    `json:"version"` // of the lastcall that wrote it
	Scenario string    `json:"scenario"`
	Started  time.Time `json:"started"`
	// Command is the command line that made it.
	Command []string `json:"command,omitempty"`
}

// Setup is what was tested, and how. A later record replaces it.
type Setup struct {
	Kubernetes string `json:"kubernetes,omitempty"`
	Workload   string `json:"workload"` // such as "deployment/orders"
	Replicas   int    `json:"replicas"`
	// Strategy is the update strategy: RollingUpdate, Recreate or OnDelete.
	Strategy string `json:"strategy,omitempty"`
	// MaxUnavailable is how many pods the strategy may take away before their successors are ready.
	MaxUnavailable int    `json:"maxUnavailable,omitempty"`
	Service        string `json:"service"`
	Port           int    `json:"port"`
	// Direct says that the load dialled pods, following the endpoints RoutingLag late, and did not
	// pass through kube-proxy.
	Direct     bool          `json:"direct,omitempty"`
	RoutingLag time.Duration `json:"routingLag,omitempty"`
	// URL is the proxy that the load went through. Its requests have no Backend, and Probes are then
	// the connections that the proxy made.
	URL     string  `json:"url,omitempty"`
	Classes []Class `json:"classes"`
	Work    []Work  `json:"work,omitempty"`
	// Registry is set if the load followed a registry, and not the endpoints.
	Registry *Registry `json:"registry,omitempty"`
	Senders  []Sender  `json:"senders,omitempty"`
	// DrainCheck is nil in formats 1 and 2, whose runs did not collect the evidence that it requires.
	DrainCheck *DrainCheck `json:"drainCheck,omitempty"`
	// Healthy is when the service began to serve everything at rest. Zero means never.
	Healthy time.Duration `json:"healthy,omitempty"`
	// MinMargin is the least time that a pod must have left at its exit. Zero means no limit.
	MinMargin time.Duration `json:"minMargin,omitempty"`
	// Recovery is how long the service may take to recover from a disruption that must hurt.
	Recovery time.Duration `json:"recovery,omitempty"`
	// Changes lists what lastcall changed in the user's manifests.
	Changes []string `json:"changes,omitempty"`
	// Lacked lists the evidence that the cluster did not give, each as a phrase with its reason.
	Lacked []string `json:"lacked,omitempty"`
}

// Sender is one of the pods that share the load.
type Sender struct {
	Node string `json:"node,omitempty"`
	// Offset was added to its clock, and Within bounds the error of its times.
	Offset time.Duration `json:"offset"`
	Within time.Duration `json:"within"`
}

// Class is a class of request, with no header, body or secret.
type Class struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol"`
	Links    []Link `json:"links"`
	Long     bool   `json:"long,omitempty"`
	Stream   bool   `json:"stream,omitempty"`
	Budget   Budget `json:"budget,omitzero"`
	// InTurn says that the links take turns, and are no chain.
	InTurn bool `json:"inTurn,omitempty"`
	// Imported marks the requests of the user's own load tool. They have no Backend.
	Imported bool `json:"imported,omitempty"`
}

// Link is one request of a class's chain.
type Link struct {
	Label      string `json:"label"` // such as "GET /orders"
	Idempotent bool   `json:"idempotent,omitempty"`
}

// Budget is what a class may lose, and how slow it may be, in each step. Zero latencies mean no limit.
type Budget struct {
	Lost        int           `json:"lost,omitempty"`
	LostPercent float64       `json:"lostPercent,omitempty"`
	P99         time.Duration `json:"p99,omitempty"`
	Max         time.Duration `json:"max,omitempty"`
}

// Step is one disruption. It is recorded as it starts, and again, replacing that, as it ends.
type Step struct {
	Index int    `json:"index"`
	Kind  string `json:"kind"`
	Label string `json:"label"` // such as "a rolling restart"
	// Hurts marks a disruption that must lose requests, and is judged on recovery instead.
	Hurts bool          `json:"hurts,omitempty"`
	Start time.Duration `json:"start"`
	// Acted is when the disruption's own action was over, such as the end of an outage.
	Acted time.Duration `json:"acted,omitempty"`
	// Settled is when the rollout was complete and the last old pod gone. Zero means never.
	Settled time.Duration `json:"settled,omitempty"`
	End     time.Duration `json:"end,omitempty"`
	// Stalled says why the rollout did not finish.
	Stalled string `json:"stalled,omitempty"`
}

// End closes a recording. One that has none was cut short.
type End struct {
	At time.Duration `json:"at"`
	// Cluster is how long making or finding the cluster took. Deploy is from applying to healthy.
	// Zero means that it was not reached.
	Cluster time.Duration `json:"cluster,omitempty"`
	Deploy  time.Duration `json:"deploy,omitempty"`
	// Error is bad input or a failure of the harness.
	Error string `json:"error,omitempty"`
	// Unhealthy says how the service failed before any disruption.
	Unhealthy   string `json:"unhealthy,omitempty"`
	Interrupted bool   `json:"interrupted,omitempty"`
}

// Record is one entry of a recording. One field is set.
type Record struct {
	Header  *Header  `json:"header,omitempty"`
	Setup   *Setup   `json:"setup,omitempty"`
	Pod     *Pod     `json:"pod,omitempty"`
	Event   *Event   `json:"event,omitempty"`
	Request *Request `json:"request,omitempty"`
	Probes  *Probes  `json:"probes,omitempty"`
	Sample  *Sample  `json:"sample,omitempty"`
	Mark    *Mark    `json:"mark,omitempty"`
	Step    *Step    `json:"step,omitempty"`
	End     *End     `json:"end,omitempty"`

	DrainControl *DrainControl `json:"drainControl,omitempty"`
	Capacity     *Capacity     `json:"capacity,omitempty"`
}
