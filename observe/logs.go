package observe

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/timeline"
)

const (
	logLines = 15
	// A longer line is left out, since a part of it could hold a part of a secret, which would not be masked.
	maxLogLine = 4096
	logTimeout = 3 * time.Second
)

// followLogs keeps a deleted pod's last lines, which go when it does.
func (o *Observer) followLogs(p Pod) {
	for _, c := range p.Containers {
		o.tasks.Go(func() { o.recordLog(o.ctx, p, corev1.PodLogOptions{Container: c.Name, Follow: true}) })
		o.tasks.Go(func() { o.recogniseSpring(o.ctx, p, c.Name) })
	}
}

func (o *Observer) recordLastLogs() {
	ctx, cancel := context.WithTimeout(o.ctx, logTimeout)
	defer cancel()
	var reading sync.WaitGroup
	for _, p := range o.Pods() {
		if !p.Backend || p.Deleted() {
			continue
		}
		for _, status := range p.statuses() {
			restarted := status.RestartCount > 0 && status.State.Running != nil
			reading.Go(func() { o.recordLog(ctx, p, corev1.PodLogOptions{Container: status.Name, Previous: restarted}) })
			reading.Go(func() { o.recogniseSpring(ctx, p, status.Name) })
		}
	}
	reading.Wait()
}

// recordLog records nothing if the log cannot be read: no verdict rests on it.
func (o *Observer) recordLog(ctx context.Context, p Pod, options corev1.PodLogOptions) {
	options.TailLines = new(int64(logLines))
	event := timeline.Event{Kind: timeline.Log, Source: timeline.FromLogs, Pod: p.Name, Container: options.Container}
	lines, at, err := o.lastLines(ctx, p, options)
	// Following a flood would take the CPU that the test needs, so its end is looked at now and then.
	flooded := options.Follow && errors.Is(err, errFlood)
	for options.Follow = false; flooded; o.pause(floodPause) {
		later, laterAt, _ := o.lastLines(ctx, p, options)
		if flooded = len(later) >= len(lines) && len(later) > 0; flooded && !slices.Equal(later, lines) {
			lines, at = later, laterAt
		}
	}
	if event.At, event.Text = at, strings.Join(lines, "\n"); len(lines) > 0 {
		o.event(event)
	}
}

func (o *Observer) lastLines(ctx context.Context, p Pod, options corev1.PodLogOptions) (lines []string, at time.Duration, err error) {
	stream, err := o.openLog(ctx, p.Object.Name, options)
	if err != nil {
		return nil, 0, err
	}
	defer stream.Close()
	watchSpring := o.springWatch(p, options.Container)
	err = readLines(&allowance{stream, floodBytes}, maxLogLine, func(piece []byte, whole bool) {
		line := string(piece)
		if options.Follow {
			watchSpring(line)
		}
		if !whole {
			line = "(a very long line)"
		}
		lines, at = append(lines[max(0, len(lines)+1-logLines):], line), o.Now()
	})
	return lines, at, err
}

func (o *Observer) openLog(ctx context.Context, pod string, options corev1.PodLogOptions) (io.ReadCloser, error) {
	return o.Client.CoreV1().Pods(o.Namespace).GetLogs(pod, &options).Stream(ctx)
}

// readLines gives see each line, or as much of it as limit allows. The bytes are valid only during the call.
func readLines(log io.Reader, limit int, see func(line []byte, whole bool)) error {
	for in, inLongLine := bufio.NewReaderSize(log, limit), false; ; {
		piece, err := in.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !more && !errors.Is(err, io.EOF) {
			return err // the piece is not a line
		}
		if len(piece) > 0 && !inLongLine {
			see(bytes.TrimRight(piece, "\r\n"), !more)
		}
		if inLongLine = more; errors.Is(err, io.EOF) {
			return nil
		}
	}
}
