package observe

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"lastcall/timeline"
)

// serverProcessScript prints the executable that listens on port $2 in the network namespace of container $1.
const serverProcessScript = `pid=$(cat /run/containerd/io.containerd.runtime.v2.task/k8s.io/$1/init.pid) &&
listener=$(nsenter -t "$pid" -n ss -Hltnp "sport = :$2" | sed -n '1s/.*pid=\([0-9]*\).*/\1/p') &&
readlink "/proc/$listener/exe"`

// RecordServerProcess records the executable that listens on a pod's port. It needs access to the pod's node,
// and records nothing if no process listens.
func (o *Observer) RecordServerProcess(p Pod) {
	ids := p.RunningIDs()
	if len(ids) == 0 {
		return
	}
	var out bytes.Buffer
	if o.OnNode(o.ctx, p.Node, &out, "sh", "-c", serverProcessScript, "sh", ids[0], strconv.Itoa(p.Port)) == nil {
		o.event(timeline.Event{
			At: o.Now(), Kind: timeline.ServerProcess, Source: timeline.FromRuntime, Pod: p.Name, Text: path.Base(strings.TrimSpace(out.String())),
		})
	}
}
