package drill

import (
	"fmt"
	"strings"
)

// noteLacking records the evidence that the run has to do without. watcherErr is why there is no watcher.
func (d *Drill) noteLacking(watcherErr error) {
	lack := func(format string, args ...any) {
		d.setup.Lacked = append(d.setup.Lacked, d.plan.Secrets.Scrub(fmt.Sprintf(format, args...)))
	}
	const tracking = "the node's connection tracking, which shows where kube-proxy sends each request, as "
	switch {
	case d.plan.pinned:
		lack("the Service's own routing, as its %s would keep the load from some pods", d.plan.target.Pinning())
	case watcherErr != nil && strings.Contains(watcherErr.Error(), "violates PodSecurity"):
		lack(tracking + "the namespace's Pod Security level admits no pod that can read it")
	case watcherErr != nil:
		lack(tracking+"its watcher failed (%v)", watcherErr)
	}
	if !d.namespace.HasNodeAccess() {
		lack("the container runtime's log, so the times of the stop signal and of SIGKILL are inferred")
	}
	if d.namespace.Attached {
		lack("the pods' log lines, which could hold secrets that lastcall does not know, or real users' data")
	} else if d.options.NoLogs {
		lack("the pods' log lines, as --no-logs is set")
	}
	d.recordSetup()
}
