package tune

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/manifest"
)

var shellFlag = regexp.MustCompile(`^-[a-z]*c$`)

func hookOf(c corev1.Container) corev1.LifecycleHandler {
	if c.Lifecycle == nil || c.Lifecycle.PreStop == nil {
		return corev1.LifecycleHandler{}
	}
	return *c.Lifecycle.PreStop
}

// doesOtherWork holds for a command that does more than sleep.
func doesOtherWork(hook corev1.LifecycleHandler) bool {
	return hook.Exec != nil && !manifest.OnlySleeps(hook)
}

// rewriteHook gives the lifecycle that makes a hook which sleeps for from sleep for to, or nil to leave it.
// With sleepLast, a new sleep follows the hook's other work.
func rewriteHook(c corev1.Container, from, to time.Duration, sleepLast bool) object {
	hook, seconds := hookOf(c), int64(math.Ceil(to.Seconds()))
	switch {
	case doesOtherWork(hook):
		if to == from {
			return nil
		}
		var command []any
		for _, word := range withSleep(hook.Exec.Command, to-from, sleepLast) {
			command = append(command, word)
		}
		return object{"preStop": object{"exec": object{"command": command}}}
	case hook.HTTPGet != nil || hook.TCPSocket != nil:
		return nil // a hook has one action, so the wait must be in its handler
	case seconds <= 0:
		return object{"preStop": nil}
	case hook.Exec != nil:
		// The built-in action needs no program in the image.
		return object{"preStop": object{"exec": nil, "sleep": object{"seconds": seconds}}}
	case to == from:
		return nil
	}
	return object{"preStop": object{"sleep": object{"seconds": seconds}}}
}

// sleepArgument matches only seconds: the 1 of 1.5m is none.
var sleepArgument = regexp.MustCompile(`\bsleep\s+(\d*\.?\d+)s?(?:[^\w.]|$)`)

// withSleep makes a command that does other work sleep for longer or shorter. It changes the longest
// sleep of a script that has no loop, and otherwise adds one.
func withSleep(command []string, more time.Duration, last bool) []string {
	if at := slices.IndexFunc(command, shellFlag.MatchString) + 1; at > 0 && at < len(command) && !strings.Contains(command[at], "done") {
		script, longest, place := command[at], 0.0, []int(nil)
		for _, match := range sleepArgument.FindAllStringSubmatchIndex(script, -1) {
			if seconds, _ := strconv.ParseFloat(script[match[2]:match[3]], 64); seconds >= longest {
				longest, place = seconds, match[2:]
			}
		}
		if place != nil {
			command = slices.Clone(command)
			command[at] = fmt.Sprintf("%s%g%s", script[:place[0]], max(0, longest+more.Seconds()), script[place[1]:])
			return command
		}
	}
	if more <= 0 {
		return command
	}
	script := `sleep %g; exec "$@"`
	if last {
		script = `"$@"; status=$?; sleep %g; exit $status`
	}
	return append([]string{"sh", "-c", fmt.Sprintf(script, more.Seconds()), "sh"}, command...)
}
