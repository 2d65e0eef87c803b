package observe

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"lastcall/timeline"
)

// followScript prints containerd's log and its events, until its input ends.
const followScript = `journalctl --unit containerd --follow --lines 0 --output cat & log=$!
ctr --namespace k8s.io events & events=$!
cat >/dev/null
kill $log $events`

// processScript prints the handled signals and the command of a container's PID 1.
const processScript = `cd /proc/$(cat /run/containerd/io.containerd.runtime.v2.task/k8s.io/$1/init.pid) &&
sed -n 's/^SigCgt:\s*//p' status && tr '\0' ' ' <cmdline`

const (
	runtimeLag = 10 * time.Millisecond
	// A container that outlives its signal by this long is asked what its PID 1 is.
	processDelay = 700 * time.Millisecond
)

var (
	logStamp   = regexp.MustCompile(`^time="([^"]+)"`)
	logSignal  = regexp.MustCompile(`msg="Stop container \\"([0-9a-f]+)\\" with signal ([^"]+)"`)
	logKill    = regexp.MustCompile(`msg="Kill container \\"([0-9a-f]+)\\"`)
	eventStamp = regexp.MustCompile(`^(\S+ \S+ [-+]\d{4}) \S+ k8s\.io (\S+) (.*)`)

	// signalNames has the usual stop signals, by the descriptions that containerd logs.
	signalNames = map[string]string{
		"terminated": "SIGTERM", "quit": "SIGQUIT", "interrupt": "SIGINT", "hangup": "SIGHUP", "killed": "SIGKILL",
		"user defined signal 1": "SIGUSR1", "user defined signal 2": "SIGUSR2", "window changed": "SIGWINCH",
	}
)

// followRuntime gets exact times for signals and exits. Without it they are inferred.
func (o *Observer) followRuntime(node string) {
	out, in := io.Pipe()
	defer out.Close()
	go func() { in.CloseWithError(o.OnNode(o.ctx, node, in, "sh", "-c", followScript)) }()
	// The line that came fastest gives the offset between the node's clock and ours.
	offset := time.Duration(math.MaxInt64)
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 4<<20)
	for lines.Scan() {
		stamp, id, event := parseRuntimeLine(lines.Text())
		if stamp.IsZero() {
			continue
		}
		nodeClock := time.Duration(stamp.UnixNano())
		if offset = min(offset, o.Now()-nodeClock); id != "" {
			event.At, event.Within, event.Source = nodeClock+offset, runtimeLag, timeline.FromRuntime
			o.mu.Lock()
			o.runtimeEvent(id, event)
			o.mu.Unlock()
		}
	}
}

// parseRuntimeLine gives a zero stamp for a line with no time, and no ID for one with no event.
func parseRuntimeLine(line string) (stamp time.Time, id string, event timeline.Event) {
	if match := logStamp.FindStringSubmatch(line); match != nil {
		stamp, _ = time.Parse(time.RFC3339Nano, match[1])
		if match := logSignal.FindStringSubmatch(line); match != nil {
			name, usual := signalNames[match[2]]
			if !usual {
				name = match[2]
			}
			return stamp, match[1], timeline.Event{Kind: timeline.Signal, Text: name}
		}
		if match := logKill.FindStringSubmatch(line); match != nil {
			return stamp, match[1], timeline.Event{Kind: timeline.Kill}
		}
	}
	if match := eventStamp.FindStringSubmatch(line); match != nil {
		stamp, _ = time.Parse("2006-01-02 15:04:05.999999999 -0700", match[1])
		var task struct {
			Container string `json:"container_id"`
			Process   string `json:"id"`
			Status    int    `json:"exit_status"`
		}
		// A hook's or a probe's process has an ID of its own.
		if match[2] == "/tasks/exit" && json.Unmarshal([]byte(match[3]), &task) == nil && task.Process == task.Container {
			return stamp, task.Container, timeline.Event{Kind: timeline.Exit, Value: task.Status}
		}
	}
	return stamp, "", event
}

func (o *Observer) runtimeEvent(id string, event timeline.Event) {
	c := o.container(id)
	if c.pod == nil {
		c.early = append(c.early, event)
		return
	}
	event.Pod, event.Container = c.pod.Name, c.name
	o.event(event)
	c.exited = c.exited || event.Kind == timeline.Exit
	if event.Kind == timeline.Signal && o.ctx.Err() == nil {
		o.tasks.Go(func() { o.describeProcess(id, c) })
	}
}

// describeProcess records PID 1, once for each container of each revision.
func (o *Observer) describeProcess(id string, c *container) {
	if o.pause(processDelay); o.ctx.Err() != nil {
		return
	}
	o.mu.Lock()
	p := c.pod.Pod
	key := [2]string{p.Revision, c.name}
	wanted := !c.exited && !o.processes[key]
	o.processes[key] = o.processes[key] || wanted
	o.mu.Unlock()
	var out bytes.Buffer
	if !wanted || o.OnNode(o.ctx, p.Node, &out, "sh", "-c", processScript, "sh", id) != nil {
		return
	}
	mask, command, _ := strings.Cut(out.String(), "\n")
	if handled, err := strconv.ParseUint(mask, 16, 64); err == nil {
		o.event(timeline.Event{
			At: o.Now(), Kind: timeline.Process, Source: timeline.FromRuntime, Pod: p.Name, Container: c.name,
			Value: int(handled & math.MaxInt32), Text: strings.TrimSpace(command),
		})
	}
}
