// Package scenarios defines what to test. A scenario file and the command's flags fill the same struct.
package scenarios

import (
	"regexp"
	"time"

	"lastcall/timeline"
)

// Scenario is one service, the load to send it, and the disruptions to put it through.
type Scenario struct {
	Name string
	// Dir is the scenario file's folder, where commands run. Paths below are already joined to it.
	Dir       string
	Manifests []string
	// Kustomize lists folders that hold a kustomization.
	Kustomize []string
	Chart     Chart
	// ImageArchives are files from `docker save`, or OCI layouts, whose images come before the engine's.
	ImageArchives []string
	// Images are side-loaded although no manifest names them, for a command step to use.
	Images []string
	// Attach names a workload that is in the cluster already, as NAMESPACE/NAME or NAMESPACE/KIND/NAME.
	Attach string
	// Workload is NAME or KIND/NAME. Selector instead picks the pods of any controller by label.
	Workload string
	Selector string
	Service  string
	// Port is a Service port's name or number.
	Port string
	// URL is a proxy to send through, in place of the Service.
	URL string
	// Registry, if there is one, is where the load finds the pods.
	Registry *Registry
	// TLS wraps every connection. The certificate is not checked, as the copy runs under another name.
	TLS        bool
	ServerName string
	Classes    []Class
	Steps      []Step
	Work       []Work
	// LongDuration is how long the user's slowest request takes. The drain check holds a request that long.
	// Zero selects the check's default duration.
	LongDuration time.Duration
	// SkipDrainCheck disables the drain check, so that a run can pass with no evidence of draining.
	SkipDrainCheck bool
	// Replicas, unless zero, replaces the replica count of the workload under test.
	Replicas int
	// ExternalCluster is true if the run uses the cluster of a kube context and not kind. No scenario key sets it.
	ExternalCluster bool
	// Tool, if there is one, sends load beside the classes.
	Tool *Tool
	// Senders is how many pods share the load. Zero means as many as the rates need.
	Senders int
	// Repeat is how many times the steps are run.
	Repeat     int
	RoutingLag time.Duration
	// MinMargin and Recovery are budgets: see timeline.Setup.
	MinMargin time.Duration
	Recovery  time.Duration
	// DeployTimeout bounds the wait for a healthy service. StepTimeout bounds a step's time without
	// progress, on top of the pods' grace period.
	DeployTimeout time.Duration
	StepTimeout   time.Duration
	AllowEgress   bool
	// ExpectFail says that the scenario is meant to fail: with ExpectCause as its first cause, if that is set.
	ExpectFail  bool
	ExpectCause string
}

// Protocol is what a class speaks.
type Protocol string

// The protocols. HTTP2 is h2c with prior knowledge, or h2 over TLS.
const (
	HTTP1     Protocol = "http"
	HTTP2     Protocol = "http2"
	GRPC      Protocol = "grpc"
	WebSocket Protocol = "websocket"
	SSE       Protocol = "sse"
)

// Class is a class of request.
type Class struct {
	Name     string
	Protocol Protocol
	// Long marks requests that are still running when a pod is told to stop.
	Long bool
	// Stream marks a class that stays open until one side ends it: WebSocket, SSE, or a streaming gRPC call.
	Stream bool
	// Rate is requests a second over all pods, half fresh and half kept-alive. Zero lets lastcall choose.
	Rate float64
	// Open is how many streams are held open over all pods. Zero means two on each.
	Open int
	// Timeout bounds a request, or the opening of a stream.
	Timeout time.Duration
	// Chain holds the request, and then those that follow it, each over a new connection.
	Chain []Request
	// InTurn says that Chain holds alternatives instead, of which each send makes the next.
	InTurn bool
	// Asks follow the background work that the chain hands in.
	Asks []Ask
	// Descriptors is a serialized FileDescriptorSet for gRPC. Without it the server's reflection is asked.
	Descriptors []byte
	Budget      timeline.Budget
	// FromEnv holds the values that ${NAME} put into the chain, so that output can leave them out.
	FromEnv []string
}

// Request is one request of a class. Path, header values, Body and Expect.Contains may hold
// {{name}} for a value that an earlier link captured, and {{unique}} for a value that is the same
// through one chain and differs between chains.
type Request struct {
	Method string
	// Path is the path and query or, for gRPC, /package.Service/Method.
	Path    string
	Headers map[string]string
	// Body is JSON for gRPC. On a WebSocket it is a message that is sent again and again.
	Body []byte
	// UploadRate and DownloadRate slow the body's transfer, in bytes a second. Zero is full speed.
	UploadRate   int64
	DownloadRate int64
	Expect       Expect
	Captures     []Capture
}

// Expect is what a good answer looks like.
type Expect struct {
	// Status lists good statuses, or gRPC codes. Empty means 200 to 399, or gRPC's OK.
	Status []int
	// AsAtRest accepts any status below 500, until lastcall has seen which ones the service gives at rest.
	AsAtRest bool
	Contains string
	// Matches is a regular expression.
	Matches string
}

// Capture takes a value from an answer, by one of three means.
type Capture struct {
	Name   string
	Header string
	// JSON is a dotted path, such as items.0.id.
	JSON string
	// Regex gives its first group or, with none, the whole match.
	Regex string
}

// Placeholder matches {{name}}, with the name as its group.
var Placeholder = regexp.MustCompile(`\{\{\s*([A-Za-z_][A-Za-z0-9_]*)\s*\}\}`)

// Unique is the placeholder that needs no capture.
const Unique = "unique"

// HealthCheck is the gRPC method that a class calls unless it names another.
const HealthCheck = "/grpc.health.v1.Health/Check"
