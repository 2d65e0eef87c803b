package diagnose

import (
	"fmt"
	"time"
)

var teardownBeforeDrain = &cause{"teardown-before-drain", direct, describeTeardown}

// explainTeardown is for a wrong answer from a deleted pod. Until its hook or its signal, a pod does not know of that.
func explainTeardown(a *Attempt) *cause {
	if c := a.pod.server; a.End >= c.signal-jitter || c.Hook != "" && c.Sleep == 0 {
		return teardownBeforeDrain
	}
	return nil
}

func describeTeardown(_ *judge, g *group) (evidence, fix string) {
	_, c := g.example()
	first := never
	for _, a := range g.attempts {
		first = min(first, a.End-a.pod.deleted)
	}
	last := greatest(g.attempts, func(a *Attempt) time.Duration { return a.End - a.pod.deleted })
	return fmt.Sprintf("Container %q itself gave bad answers as it stopped (%s), from %s to %s after the deletion; %s came at %s.",
			c.Name, symptoms(g.attempts), seconds(first), seconds(last), c.signalName, seconds(c.signal-g.pods[0].deleted)),
		"Serve as usual until the last request has ended, and only then close pools, clients and caches."
}
