package observe

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"lastcall/timeline"
)

// springHead is how much of a log's beginning is searched for Spring Boot's start.
const springHead = 256 << 10

// springStart matches the banner, and the lines that are there with the banner off.
var springStart = regexp.MustCompile(`:: Spring Boot :: +\(v[\w.-]{1,30}\)|No active profile set, falling back to|` +
	`Started \w{1,100} in [\d.]{1,10} seconds \((?:process|JVM) running for`)

// springLines are what Spring Boot logs as it stops. A group holds the event's value.
var springLines = []struct {
	kind timeline.Kind
	// hint spares most lines the pattern.
	hint    string
	pattern *regexp.Regexp
}{
	{timeline.SpringDraining, "Commencing", regexp.MustCompile(`Commencing graceful shutdown\. Waiting for active requests to complete`)},
	{timeline.SpringDrained, "Graceful", regexp.MustCompile(`Graceful shutdown complete\b`)},
	{timeline.SpringDrainAborted, "Graceful", regexp.MustCompile(`Graceful shutdown aborted with one or more requests still active`)},
	{timeline.SpringPhaseTimeout, "timeout of", regexp.MustCompile(`(?:Shutdown phase -?\d+ ends with \d+ beans? still running after|` +
		`Failed to shut down \d+ beans? with phase value -?\d+ within) timeout of (\d+)(?:ms)?: \[[\w.#, -]*\]`)},
	{timeline.SpringExecutorTimeout, "Timed out", regexp.MustCompile(`Timed out while waiting for executor '[\w.-]+' to terminate`)},
}

// parseSpringLine gives no Kind for any other line.
func parseSpringLine(line string) (event timeline.Event) {
	for _, known := range springLines {
		if !strings.Contains(line, known.hint) {
			continue
		}
		if match := known.pattern.FindStringSubmatch(line); match != nil {
			event.Kind, event.Text = known.kind, match[0]
			if len(match) > 1 {
				event.Value, _ = strconv.Atoi(match[1])
			}
			break
		}
	}
	return event
}

// springWatch records the first of each of Spring's lines in a stopping container's log, as it comes.
func (o *Observer) springWatch(p Pod, container string) func(line string) {
	seen := map[timeline.Kind]bool{"": true}
	return func(line string) {
		if event := parseSpringLine(line); !seen[event.Kind] {
			seen[event.Kind] = true
			event.At, event.Within, event.Source, event.Pod, event.Container = o.Now(), statusLag/10, timeline.FromLogs, p.Name, container
			o.event(event)
		}
	}
}

// recogniseSpring reads how a container started, as an app that stops abruptly says nothing then.
// It does so once for each container of each revision.
func (o *Observer) recogniseSpring(ctx context.Context, p Pod, container string) {
	if _, done := o.recognised.LoadOrStore([2]string{p.Revision, container}, true); done {
		return
	}
	stream, err := o.openLog(ctx, p.Object.Name, corev1.PodLogOptions{Container: container, LimitBytes: new(int64(springHead))})
	if err != nil {
		o.recognised.Delete([2]string{p.Revision, container})
		return
	}
	defer stream.Close()
	var words string
	_ = readLines(stream, maxLogLine, func(line []byte, _ bool) {
		if words == "" {
			words = string(springStart.Find(line))
		}
	})
	if words != "" {
		o.event(timeline.Event{At: o.Now(), Kind: timeline.SpringBoot, Source: timeline.FromLogs, Pod: p.Name, Container: container, Text: words})
	}
}
