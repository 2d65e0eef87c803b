package observe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"path"
	"regexp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const (
	// maxWorkLine is how much of a line the patterns see.
	maxWorkLine = 64 << 10
	// openPatience allows for a node that cannot serve logs yet, and endPatience for a late report of an exit.
	openPatience, endPatience = 10 * time.Second, 5 * time.Second
)

// workLogs is the state of following every container's log, from its first line, for signs of work.
type workLogs struct {
	patterns []workPattern
	seed     maphash.Seed
	// followed has the containers' IDs. Observer.mu guards it.
	followed map[string]bool

	mu sync.Mutex
	// offsets turns each node's clock into ours. The line that came fastest gives it.
	offsets map[string]time.Duration
}

type workPattern struct {
	work              int
	started, finished *regexp.Regexp
}

// FollowWork begins to follow the work that shows in logs, if any does. Its patterns have been checked.
func (o *Observer) FollowWork(all []scenarios.Work) {
	w := &workLogs{seed: maphash.MakeSeed(), followed: map[string]bool{}, offsets: map[string]time.Duration{}}
	for i, work := range all {
		if work.Started != "" {
			w.patterns = append(w.patterns, workPattern{i, regexp.MustCompile(work.Started), regexp.MustCompile(work.Finished)})
		}
	}
	if len(w.patterns) == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.work = w
	for _, p := range o.pods {
		if !p.gone {
			o.followWork(p)
		}
	}
}

// followWork opens the log of each run of a container as soon as it is reported. The kubelet then
// serves it to its end, even once the pod is gone.
func (o *Observer) followWork(p *pod) {
	if o.work == nil {
		return
	}
	name, node := p.Object.Name, p.Object.Spec.NodeName
	follow := func(id string, options corev1.PodLogOptions) {
		if id == "" || o.work.followed[id] {
			return
		}
		o.work.followed[id], options.Timestamps = true, true
		mark := timeline.Mark{At: o.Now(), Kind: timeline.LogOpened, Log: len(o.work.followed), Pod: p.Name}
		o.Emit(timeline.Record{Mark: new(mark)})
		o.tasks.Go(func() {
			err := o.readWork(name, node, options, mark)
			if mark.At, mark.Kind = o.Now(), timeline.LogEnded; err == nil && !o.awaitEnd(p, id) {
				err = errors.New("it ended while the container ran")
			}
			if err != nil {
				mark.Kind, mark.Text = timeline.WorkUnseen, fmt.Sprintf("the log of container %q of pod %s broke off: %v", options.Container, mark.Pod, err)
			}
			if o.ctx.Err() == nil {
				o.Emit(timeline.Record{Mark: &mark})
			}
		})
	}
	for _, status := range p.statuses() {
		if last := status.LastTerminationState.Terminated; last != nil {
			follow(last.ContainerID, corev1.PodLogOptions{Container: status.Name, Previous: true})
		}
		if status.State.Waiting == nil {
			follow(status.ContainerID, corev1.PodLogOptions{Container: status.Name, Follow: true})
		}
	}
}

func (o *Observer) readWork(pod, node string, options corev1.PodLogOptions, origin timeline.Mark) error {
	stream, err := o.openLog(o.ctx, pod, options)
	for deadline := time.Now().Add(openPatience); err != nil && o.ctx.Err() == nil && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
		stream, err = o.openLog(o.ctx, pod, options)
	}
	if err != nil {
		return err
	}
	defer stream.Close()
	return readStamped(stream, func(stamp time.Time, line []byte) {
		at := o.work.ourTime(node, stamp, o.Now())
		for _, pattern := range o.work.patterns {
			if kind, id := pattern.match(line); kind != "" {
				mark := origin
				mark.At, mark.Kind, mark.Work = at, kind, pattern.work
				if len(id) > 0 {
					mark.Key, mark.ID = maphash.Bytes(o.work.seed, id), timeline.ShownID(string(id))
				}
				o.Emit(timeline.Record{Mark: &mark})
			}
		}
	})
}

// readStamped reads a log that has timestamps. A line with none is the kubelet's, saying why it gave up.
func readStamped(log io.Reader, see func(stamp time.Time, line []byte)) error {
	var (
		complaint error
		renewed   time.Time
	)
	allowed := &allowance{log, floodBytes}
	err := readLines(allowed, maxWorkLine, func(line []byte, whole bool) {
		first, rest, _ := bytes.Cut(line, []byte(" "))
		stamp, err := time.Parse(time.RFC3339Nano, string(first))
		switch {
		case err == nil:
			if stamp.Sub(renewed) > floodTime {
				allowed.left, renewed = floodBytes, stamp
			}
			see(stamp, rest)
		case bytes.Contains(line, []byte("code = NotFound")): // at the log's end it asked after a container that had been removed
		case whole && len(line) <= maxLogLine:
			complaint = errors.New(string(line))
		default:
			complaint = errors.New("it has a line with no time")
		}
	})
	return cmp.Or(err, complaint)
}

// match takes a line that fits both patterns as finished, since "job 7" also fits "job 7 done".
func (w workPattern) match(line []byte) (kind timeline.MarkKind, id []byte) {
	pattern, kind := w.finished, timeline.WorkFinished
	if !pattern.Match(line) {
		if pattern, kind = w.started, timeline.WorkBegun; !pattern.Match(line) {
			return "", nil
		}
	}
	if group := scenarios.IDGroup(pattern); group > 0 {
		id = pattern.FindSubmatch(line)[group]
	}
	return kind, id
}

func (w *workLogs) ourTime(node string, stamp time.Time, now time.Duration) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	nodeClock := time.Duration(stamp.UnixNano())
	if offset, known := w.offsets[node]; !known || now-nodeClock < offset {
		w.offsets[node] = now - nodeClock
	}
	return nodeClock + w.offsets[node]
}

// awaitEnd reports whether a container has ended, which a log that was cut off looks like too.
func (o *Observer) awaitEnd(p *pod, id string) bool {
	ctx, cancel := context.WithTimeout(o.ctx, endPatience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		o.mu.Lock()
		ended := p.gone || o.container(path.Base(id)).exited || !slices.Contains(p.RunningIDs(), path.Base(id))
		o.mu.Unlock()
		if ended {
			return true
		}
	}
	return false
}
