package diagnose

import (
	"time"

	"lastcall/timeline"
)

// SchemaVersion is the version of Result's JSON form.
const SchemaVersion = 1

// Verdict is the judgement on a run or on one step.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	Error        Verdict = "error"
)

// Severity says whether a finding fails the run.
type Severity string

// The severities.
const (
	Failing Severity = "fail"
	Warning Severity = "warn"
)

// Result is the judgement on a recording, and in JSON it is result.json. A nil number was not measured.
// Fields that end in Ms are milliseconds, and moments count from Started.
type Result struct {
	SchemaVersion int     `json:"schemaVersion"`
	Verdict       Verdict `json:"verdict"`
	// Summary is the verdict's one line, such as "41 of 9,212 requests lost in a rolling restart of 3 pods".
	Summary string `json:"summary"`
	// Reasons says why the run is inconclusive or an error. A failed run may have some too.
	Reasons  []string  `json:"reasons"`
	Scenario string    `json:"scenario"`
	Workload string    `json:"workload"`
	Started  time.Time `json:"started"`
	// Command repeats the run, once any secret that was masked is put back.
	Command []string `json:"command"`
	// Findings has the gravest first, and a root cause before its effects.
	Findings  []Finding `json:"findings"`
	Requests  Counts    `json:"requests"`
	Classes   []Class   `json:"classes"`
	Steps     []Step    `json:"steps"`
	Pods      []Pod     `json:"pods"`
	Work      []Work    `json:"work,omitempty"`
	NotTested []string  `json:"notTested"`
	// PodsInferred says that the load went through a proxy, so lost requests are tied to pods by their timing.
	PodsInferred bool `json:"podsInferred"`
	// SurvivableLagMs is, for a pass, the longest that a load balancer could take to drop a pod.
	SurvivableLagMs *float64 `json:"survivableLagMs"`
	// Senders has the pods that shared the load, if the recording names them.
	Senders []Sender `json:"senders,omitempty"`
	// Changes lists what lastcall changed in the manifests.
	Changes []string `json:"changes"`
	Timings Timings  `json:"timings"`

	// Attempts has each request that Requests.Sent counts, by the time it was due.
	Attempts []Attempt `json:"-"`
	// Events has the recording's events and those inferred from them, by time.
	Events []timeline.Event `json:"-"`
}

// Finding is one cause, with all that it explains.
type Finding struct {
	Cause    string   `json:"cause"`
	Severity Severity `json:"severity"`
	Requests int      `json:"requests"`
	Pods     []string `json:"pods"`
	Evidence string   `json:"evidence"`
	Fix      string   `json:"fix"`
	// Steps holds the Number of each step in which it was seen.
	Steps []int `json:"steps"`
	// Logs and Events are the last log lines and the Kubernetes warnings of the first pod in Pods.
	Logs   []string `json:"logs"`
	Events []string `json:"events"`
}

// Counts counts the requests that ended after the service was first healthy. Sent is the sum of
// OK, Lost and Retryable. A connect-only probe counts only if it failed.
type Counts struct {
	Sent        int `json:"sent"`
	OK          int `json:"ok"`
	Lost        int `json:"lost"`
	Retryable   int `json:"retryable"`
	LostWithPod int `json:"lostWithPod"`
	// Abandoned requests were running on a healthy pod when the run ended. Sent leaves them out.
	Abandoned int `json:"abandoned"`
}

// Class is the result for one class of request. Failed probes form a class named "probe".
type Class struct {
	Name     string   `json:"name"`
	Request  string   `json:"request"`
	Requests Counts   `json:"requests"`
	P50Ms    *float64 `json:"p50Ms"`
	P99Ms    *float64 `json:"p99Ms"`
	MaxMs    *float64 `json:"maxMs"`
	// Imported marks the requests of the user's own load tool, whose pods are inferred.
	Imported bool `json:"imported,omitempty"`
}

// Sender is a pod that sent load. OffsetMs was added to its clock, and WithinMs bounds the error of its times.
type Sender struct {
	Node     string   `json:"node"`
	OffsetMs *float64 `json:"offsetMs"`
	WithinMs *float64 `json:"withinMs"`
}

// Step is the result for one disruption.
type Step struct {
	Number   int      `json:"number"` // from 1
	Kind     string   `json:"kind"`
	Label    string   `json:"label"`
	Verdict  Verdict  `json:"verdict"`
	Summary  string   `json:"summary"`
	Causes   []string `json:"causes"`
	Requests Counts   `json:"requests"`
	StartMs  float64  `json:"startMs"`
	// DisruptionMs is from the trigger until the rollout was complete and the last old pod gone.
	DisruptionMs *float64 `json:"disruptionMs"`
	// RecoveryMs is set for a disruption that must hurt: from its end until the service was whole.
	RecoveryMs *float64 `json:"recoveryMs"`
}

// Pod is one pod's life.
type Pod struct {
	Name     string `json:"name"`
	IP       string `json:"ip"`
	Node     string `json:"node"`
	Revision string `json:"revision"`
	// Role is "old" if a step removed it, else "new" if a step brought it, else "steady".
	Role     string `json:"role"`
	Covered  bool   `json:"covered"`
	Requests Counts `json:"requests"`

	CreatedMs         *float64 `json:"createdMs"`
	ListeningMs       *float64 `json:"listeningMs"`
	ReadyMs           *float64 `json:"readyMs"`
	FirstRoutedMs     *float64 `json:"firstRoutedMs"`
	DeletedMs         *float64 `json:"deletedMs"`
	EndpointRemovedMs *float64 `json:"endpointRemovedMs"`
	PreStopMs         *float64 `json:"preStopMs"`
	SignalMs          *float64 `json:"signalMs"`
	SignalInferred    bool     `json:"signalInferred"`
	ListenerClosedMs  *float64 `json:"listenerClosedMs"`
	// RegisteredMs and DeregisteredMs are when a registry first listed it, and last dropped it.
	RegisteredMs   *float64 `json:"registeredMs"`
	DeregisteredMs *float64 `json:"deregisteredMs"`
	// LastRoutedMs is when the last new connection reached it.
	LastRoutedMs *float64 `json:"lastRoutedMs"`
	// DeadlineMs is when SIGKILL was due, and KilledMs when it came.
	DeadlineMs *float64 `json:"deadlineMs"`
	KilledMs   *float64 `json:"killedMs"`
	ExitMs     *float64 `json:"exitMs"`
	ExitCode   *int     `json:"exitCode"`
	Restarts   int      `json:"restarts"`
	// Shutdown is nil unless the pod was given time to stop.
	Shutdown *Shutdown `json:"shutdown"`
}

// Shutdown is how a pod's grace period was spent. The routing lag runs beside the preStop hook.
type Shutdown struct {
	GraceMs float64 `json:"graceMs"`
	// RoutingLagMs is from the deletion to the last new connection.
	RoutingLagMs *float64 `json:"routingLagMs"`
	PreStopMs    *float64 `json:"preStopMs"`
	// DrainMs is from the signal to the last answer, and ExitMs from then until the last container ended.
	DrainMs *float64 `json:"drainMs"`
	ExitMs  *float64 `json:"exitMs"`
	// MarginMs is what was left before SIGKILL.
	MarginMs *float64 `json:"marginMs"`
	// DrainMethod says how a request was kept in flight as the pod began to stop, and DrainShownMs how long after
	// that it succeeded. They are empty and nil if none did.
	DrainMethod  string   `json:"drainMethod"`
	DrainShownMs *float64 `json:"drainShownMs"`
}

// Work is the result for one sort of background work. A command's has no counts.
type Work struct {
	Name     string `json:"name"`
	Begun    *int   `json:"begun"`
	Finished *int   `json:"finished"`
	// Running counts the pieces that had not had their time when the run ended, and were in no danger.
	Running *int        `json:"running"`
	Pieces  []WorkPiece `json:"pieces"`
}

// WorkPiece is a piece of work that was lost, cut or done twice. AtMs is when it began or, if done twice, first finished.
type WorkPiece struct {
	Fate string   `json:"fate"`
	ID   string   `json:"id"`
	Pod  string   `json:"pod"`
	AtMs *float64 `json:"atMs"`
}

// Timings says where the run's time went.
type Timings struct {
	TotalMs      *float64 `json:"totalMs"`
	ClusterMs    *float64 `json:"clusterMs"`
	DeployMs     *float64 `json:"deployMs"`
	DisruptionMs *float64 `json:"disruptionMs"`
}

// Fate is the judgement on one attempt.
type Fate string

// The fates of an attempt.
const (
	Served    Fate = "ok"
	Lost      Fate = "lost"
	Retryable Fate = "retryable"
)
