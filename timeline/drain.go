package timeline

import "time"

// DrainMethod is a way to have a request in flight while a pod terminates.
type DrainMethod string

// The methods that mark a Request. Such a request is sent straight to the pod, except for IdleClose.
const (
	// PartialHeader withholds the line that ends the request's headers.
	PartialHeader DrainMethod = "partial-header"
	// PartialBody withholds the end of the request's body. On HTTP/2 it also withholds the response's flow-control window.
	PartialBody DrainMethod = "partial-body"
	// Burst sends the short request back to back on several connections.
	Burst DrainMethod = "burst"
	// IdleClose sends a non-idempotent request on a keep-alive connection that the server has just closed
	// unannounced, as a client does while the FIN is still in transit.
	IdleClose DrainMethod = "idle-close"
	// Control marks any request of a method's control. A DrainControl sums those up, and they are not judged.
	Control DrainMethod = "control"
)

// The methods that work through the ordinary load.
const (
	// DependencyDelay drops the packets that a pod receives from its dependencies, so that requests wait for a retransmission.
	DependencyDelay DrainMethod = "dependency-delay"
	// LongRequest and ShortRequest are requests of a class that is slow enough by itself.
	LongRequest  DrainMethod = "long-request"
	ShortRequest DrainMethod = "short-request"
)

// IsPartial reports whether the method sends a request in two parts.
func (m DrainMethod) IsPartial() bool {
	return m == PartialHeader || m == PartialBody
}

// DrainCheck is the configuration of the check that each old pod finishes its in-flight requests.
type DrainCheck struct {
	Skip bool `json:"skip,omitempty"`
	// LongDuration is the declared duration of the slowest request, or zero.
	LongDuration time.Duration `json:"longDuration,omitempty"`
}

// DrainControl is the result of a DrainMethod on a pod that is not terminating.
type DrainControl struct {
	Method  DrainMethod   `json:"method"`
	Backend string        `json:"backend,omitempty"`
	At      time.Duration `json:"at"`
	// Failure is empty if the method works on this service. Otherwise it says why not, as a clause.
	Failure string `json:"failure,omitempty"`
	// Server is the name in package servers that the response's headers identify, if any.
	Server string `json:"server,omitempty"`
	// HasFewWorkers says that the control kept the pod from serving other requests.
	HasFewWorkers bool `json:"hasFewWorkers,omitempty"`
}

// Capacity is what one pod can serve of a short class, as measured before the load starts.
type Capacity struct {
	Class int           `json:"class,omitempty"`
	At    time.Duration `json:"at"`
	// Latency is the duration of one request on an idle pod.
	Latency time.Duration `json:"latency"`
	// MaxRate is in requests per second for each pod. It is zero if no request was seen to queue.
	MaxRate float64 `json:"maxRate,omitempty"`
	// Rate is what the load sends to each pod, in requests per second.
	Rate float64 `json:"rate"`
}
