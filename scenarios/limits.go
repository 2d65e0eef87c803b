package scenarios

import "time"

// MaxSenders is the most pods that may share a load.
const MaxSenders = 16

// The limits, which docs/scenarios.md lists.
const (
	maxFileSize = 1 << 20
	// maxExpanded and maxDepth bound a document with its aliases written out.
	maxExpanded = 4 << 20
	maxDepth    = 64
	// maxPayload bounds a scenario's bodies and descriptors together, as all of them travel to the sender.
	maxPayload = 32 << 20
	maxTargets = 1000
	// maxTargetLine is below what vegeta's scanner takes.
	maxTargetLine = 60 << 10
	// maxToolBytes is what fits in the Secret that carries a tool's files.
	maxToolBytes = 1000 << 10
	maxToolFiles = 500
	maxClasses   = 32
	maxThen      = 15
	maxSteps     = 100
	maxWork      = 16
	maxRepeat    = 1000
	maxOpen      = 100_000
	maxPods      = 1000
	minRate      = 0.01
	maxRate      = 100_000
	maxDuration  = 24 * time.Hour
	maxProblems  = 50

	minLongDuration = 100 * time.Millisecond
	maxLongDuration = 10 * time.Minute
)
