package scenarios

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

// durationPrefix matches the start of a duration, valid or not. No path or HTTP method starts that way.
var durationPrefix = regexp.MustCompile(`(?i)^\s*(pt)?[-+]?\.?\d`)

var errMisplacedDuration = errors.New("a class takes no duration here: set the scenario's top-level long key, as in long: 10s")

// isDurationLike reports whether text is meant as a duration and not as a request.
func isDurationLike(text string) bool { return durationPrefix.MatchString(text) }

// parseLongDuration parses the duration of the slowest request, from --long or the long key.
func parseLongDuration(text string) (time.Duration, error) {
	duration, err := ParseDuration(text)
	if err != nil {
		return 0, err
	}
	if duration < minLongDuration || duration > maxLongDuration {
		return 0, fmt.Errorf("the duration of the slowest request must be from %s to %.0fm, not %s", minLongDuration, maxLongDuration.Minutes(), duration)
	}
	return duration, nil
}

// parseLongKey parses the scenario's long key, which unlike --long takes no request.
func parseLongKey(text string) (time.Duration, error) {
	if !isDurationLike(text) {
		// The value is not quoted, as a path's query may contain a secret.
		return 0, fmt.Errorf("expected a duration such as 10s: for a slow endpoint, add {name: %s, path: /slow} to requests", longName)
	}
	return parseLongDuration(text)
}
