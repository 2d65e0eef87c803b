package lint

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

func springExceedsGrace(w *workload, c container) *fault {
	timeout, set := springTimeout(w.settings(c))
	grace, words := w.grace()
	needed := (c.sleep + timeout).Seconds()
	if timeout <= 0 || needed <= grace {
		return nil
	}
	const margin = 5
	return &fault{
		path: podPath + ".terminationGracePeriodSeconds",
		message: fmt.Sprintf("Container %q has %s of preStop and a Spring shutdown timeout of %s (%s), more than %s, so it can be killed while it drains.",
			c.Name, seconds(c.sleep), seconds(timeout), set.in.WhereOf(set.path), words),
		fix: fmt.Sprintf("Set terminationGracePeriodSeconds to %.0f, or lower the timeout.", math.Ceil(needed)+margin),
	}
}

var (
	// springProperty matches spring.lifecycle.timeout-per-shutdown-phase in every spelling that Spring
	// binds, nested in YAML or JSON too. It captures a placeholder's name and the value or default.
	springProperty = regexp.MustCompile(`(?i)timeout[-_]?per[-_]?shutdown[-_]?phase["']?[ \t]*[:=][ \t]*["']?(?:\$[{(]([\w.-]+):?)?([\w.]*)`)
	commentLine    = regexp.MustCompile(`(?m)(^|\s|=)#.*`)
)

// springTimeout returns 0 where no timeout is visible.
func springTimeout(settings []setting) (timeout time.Duration, set setting) {
	for _, s := range settings {
		if !strings.Contains(strings.ToLower(s.text), "shutdown") {
			continue
		}
		if m := springProperty.FindStringSubmatch(commentLine.ReplaceAllString(s.text, "$1")); m != nil {
			return springDuration(resolve(settings, m[1], m[2])), s
		}
	}
	return 0, setting{}
}

func resolve(settings []setting, variable, fallback string) string {
	for _, s := range settings {
		if value, ok := strings.CutPrefix(s.text, variable+"="); ok && variable != "" {
			return value
		}
	}
	return fallback
}

// springDuration reads 30s, ISO 8601's PT30S, and a bare number, which is milliseconds.
func springDuration(text string) time.Duration {
	text = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "pt")
	if strings.Trim(text, "0123456789") == "" {
		text += "ms"
	}
	d, _ := time.ParseDuration(text) // what does not parse is not visible
	return d
}
