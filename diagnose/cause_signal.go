package diagnose

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"lastcall/timeline"
)

var signalIgnored = &cause{"signal-ignored", root, describeIgnoredSignal}

var (
	// signalNumbers are Linux's.
	signalNumbers = map[string]int{"SIGHUP": 1, "SIGINT": 2, "SIGQUIT": 3, "SIGUSR1": 10, "SIGUSR2": 12, "SIGTERM": 15, "SIGWINCH": 28}
	shells        = []string{"sh", "bash", "dash", "ash", "zsh"}
)

// ignoredSignal reports whether a container that was killed had gone on as if nothing had happened.
func (j *judge) ignoredSignal(p *life, c *container) bool {
	if process := j.process(p, c); process != nil && (c != p.server || c.atExit(p.closed)) && !handles(process, c.signalName) {
		return true
	}
	if c != p.server || !c.atExit(p.closed) {
		return false
	}
	// Some servers keep their socket open while they drain. Those ask clients to leave, or stop answering.
	var carriedOn, toldToLeave int
	for _, a := range p.attempts {
		switch {
		case a.Conn != timeline.KeptAlive || !a.Reused || a.Outcome != timeline.OK || a.End <= c.signal+3*jitter:
		case a.LastOnConn:
			toldToLeave++
		default:
			carriedOn++
		}
	}
	if carriedOn+toldToLeave > 0 {
		return carriedOn > toldToLeave
	}
	// With no kept-alive traffic to go by, work that was accepted before the signal may explain the wait.
	return !slices.ContainsFunc(p.unserved, func(a *Attempt) bool { return a.cut() && !a.class.Stream && a.Sent < c.signal && c.atExit(a.End) })
}

// process finds what PID 1 is in this container, in any pod of the same revision.
func (j *judge) process(p *life, c *container) *timeline.Event {
	for _, other := range j.pods {
		if e := other.find(timeline.Process, c.Name, 0); e != nil && other.Revision == p.Revision {
			return e
		}
	}
	return nil
}

// handles is false only if PID 1 is known to have no handler. The kernel then drops the signal,
// unless the process is an init that waits for signals in another way.
func handles(process *timeline.Event, signal string) bool {
	number, known := signalNumbers[signal]
	program, _, _ := strings.Cut(process.Text, " ")
	return !known || process.Value&(1<<(number-1)) != 0 || strings.Contains(program, "init") || strings.Contains(program, "tini")
}

func describeIgnoredSignal(j *judge, g *group) (evidence, fix string) {
	p, c := g.example()
	doing := "went on running"
	if c == p.server {
		doing = "went on accepting connections"
	}
	evidence = fmt.Sprintf("Container %q %s for %s after %s, until it was killed.", c.Name, doing, seconds(c.exit-c.signal), c.signalName)
	fix = fmt.Sprintf("Make the server drain and exit on %s, or set the image's STOPSIGNAL to the signal that it does obey.", c.signalName)
	process := j.process(p, c)
	if process == nil {
		return evidence, fix + " If a shell starts it, use exec."
	}
	const shown = 120
	command := []rune(process.Text)
	evidence += fmt.Sprintf(" PID 1 is `%s`", string(command[:min(shown, len(command))]))
	program, _, _ := strings.Cut(process.Text, " ")
	switch {
	case slices.Contains(shells, path.Base(program)):
		return evidence + ", a shell, which does not pass the signal on.",
			fmt.Sprintf("Start the server with exec in container %q, or give its command with no shell, so that it is PID 1.", c.Name)
	case !handles(process, c.signalName):
		return evidence + ", which has no handler for it, and PID 1 gets only the signals that it handles.",
			fmt.Sprintf("Add a %s handler that stops accepting, drains and exits.", c.signalName)
	}
	return evidence + ".", fix
}
