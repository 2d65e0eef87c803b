package lint

import (
	"fmt"
	"regexp"
	"strings"
)

func noPreStop(_ *workload, c container) *fault {
	if !c.serves || c.hook != nil {
		return nil
	}
	return &fault{
		path:    c.path + ".lifecycle.preStop",
		message: fmt.Sprintf("Container %q has no preStop hook, so it is told to stop while new connections still reach it.", c.Name),
		fix:     "Add lifecycle.preStop.sleep.seconds: 5, unless the app itself keeps accepting for that long after SIGTERM.",
	}
}

// mayCutSleep matches a script in which a sleep may be skipped, ended early or not waited for.
var mayCutSleep = regexp.MustCompile(`\b(if|case|test|timeout|exit)\b|\]\s*&&|\|\||[^&>]&([^&>]|$)`)

func hookExceedsGrace(w *workload, c container) *fault {
	grace, words := w.grace()
	if c.sleep <= 0 || c.sleep.Seconds() < grace {
		return nil
	}
	f := &fault{
		path:    c.path + ".lifecycle.preStop",
		fix:     "Shorten the hook, or raise terminationGracePeriodSeconds above the hook plus the longest request.",
		certain: c.hook.Exec == nil || !mayCutSleep.MatchString(strings.Join(c.hook.Exec.Command, " ")),
	}
	verb := "can sleep"
	if f.certain {
		verb = "sleeps"
	}
	f.message = fmt.Sprintf("The preStop hook of container %q %s %s, which leaves none of %s for draining.", c.Name, verb, seconds(c.sleep), words)
	return f
}
