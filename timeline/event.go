package timeline

import "time"

// Kind is a sort of event.
type Kind string

// What happens to a pod, in the usual order.
const (
	Created         Kind = "created"
	Started         Kind = "started" // a container
	Listening       Kind = "listening"
	Ready           Kind = "ready"
	EndpointReady   Kind = "endpoint-ready"
	Deleted         Kind = "deleted" // Value: the grace period in seconds
	EndpointRemoved Kind = "endpoint-removed"
	PreStop         Kind = "prestop"
	PreStopFailed   Kind = "prestop-failed"
	Signal          Kind = "signal" // Text: its name
	NotReady        Kind = "not-ready"
	ListenerClosed  Kind = "listener-closed"
	Kill            Kind = "sigkill"
	Exit            Kind = "exit" // Value: the exit code, if the source knows it. Text: the reason
	Gone            Kind = "gone"
)

// What else is known of a pod.
const (
	Restarted   Kind = "restarted"    // a container ended and will run again. Value, Text: as for Exit
	ProbeKilled Kind = "probe-killed" // a liveness or startup probe had a container stopped
	Warning     Kind = "warning"      // a Kubernetes event of that type
	Log         Kind = "log"          // Text: a container's last lines
	Process     Kind = "process"      // Text: PID 1's command. Value: the mask of signals 1 to 31 that it handles

	// ServerProcess has as its Text the file name of the executable that listens on the Service's target port.
	ServerProcess Kind = "server-process"
	// DependenciesDelayed says that for Within, up to At, the DependencyDelay method was applied to the pod.
	DependenciesDelayed Kind = "dependencies-delayed"
)

// Blind says that a source may have missed events. It has no pod.
const Blind Kind = "blind"

// Impaired says that for Within, up to At, lastcall itself may have made requests fail. It has no pod.
// Text: why, as a sentence.
const Impaired Kind = "impaired"

// Source is where an event was seen.
type Source string

// The sources of events.
const (
	FromPods       Source = "pod watch"
	FromEndpoints  Source = "endpoint watch"
	FromEvents     Source = "event watch"
	FromProbe      Source = "direct probe"
	FromRuntime    Source = "containerd"
	FromLogs       Source = "log"
	FromDrainCheck Source = "drain check"
	Inferred       Source = "inferred"
)

// Event is a moment in a pod's life.
type Event struct {
	At time.Duration `json:"at"`
	// Within bounds the error of At.
	Within    time.Duration `json:"within,omitempty"`
	Kind      Kind          `json:"kind"`
	Source    Source        `json:"source"`
	Pod       string        `json:"pod,omitempty"`
	Container string        `json:"container,omitempty"`
	Value     int           `json:"value,omitempty"`
	Text      string        `json:"text,omitempty"`
}

// Pod is what stays the same through a pod's life. A later record with the same name replaces it.
type Pod struct {
	// Name is unique in a recording: a StatefulSet's second "web-0" is "web-0~2".
	Name string `json:"name"`
	IP   string `json:"ip,omitempty"`
	Node string `json:"node,omitempty"`
	// Revision is equal for pods made from the same template. A rolling restart changes it.
	Revision   string        `json:"revision"`
	Grace      time.Duration `json:"grace"`
	Containers []Container   `json:"containers"`
}

// Container is the part of a container's spec that bears on starting and stopping.
type Container struct {
	Name  string `json:"name"`
	Image string `json:"image"`
	// Serves marks the container behind the Service's port.
	Serves bool `json:"serves,omitempty"`
	// Native marks a sidecar that is an init container with restartPolicy Always.
	Native bool `json:"native,omitempty"`
	// Hook describes the preStop hook, and Sleep is how long that sleeps, where the spec shows it.
	Hook  string        `json:"hook,omitempty"`
	Sleep time.Duration `json:"sleep,omitempty"`
	// OnlySleeps says that the hook does nothing but sleep, so the stop signal follows the deletion by Sleep.
	OnlySleeps bool `json:"onlySleeps,omitempty"`
	// The probes are described in a few words, such as "GET /healthz". Empty means none.
	Readiness   string `json:"readiness,omitempty"`
	Liveness    string `json:"liveness,omitempty"`
	Startup     string `json:"startup,omitempty"`
	MemoryLimit string `json:"memoryLimit,omitempty"`
}
