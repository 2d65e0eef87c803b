package scenarios

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const decimal = `(\d+(?:\.\d*)?|\.\d+)`

var (
	bareNumber   = regexp.MustCompile(`^` + decimal + `$`)
	durationTerm = regexp.MustCompile(`^` + decimal + `\s*([a-zµμ]+)\s*`)
	sizeText     = regexp.MustCompile(`^` + decimal + `\s*([a-z]*)$`)
)

var durationUnits = spellings(map[time.Duration]string{
	time.Nanosecond:  "ns",
	time.Microsecond: "us µs μs",
	time.Millisecond: "ms msec msecs millis millisecond milliseconds",
	time.Second:      "s sec secs second seconds",
	time.Minute:      "m min mins minute minutes",
	time.Hour:        "h hr hrs hour hours",
})

var sizeUnits = spellings(map[int64]string{
	1: "b byte bytes", 1e3: "k kb", 1e6: "m mb", 1e9: "g gb", 1 << 10: "ki kib", 1 << 20: "mi mib", 1 << 30: "gi gib",
})

func spellings[Unit comparable](names map[Unit]string) map[string]Unit {
	units := map[string]Unit{}
	for unit, words := range names {
		for word := range strings.FieldsSeq(words) {
			units[word] = unit
		}
	}
	return units
}

// ParseDuration reads a duration from zero to a day, such as 30s, 1m30s, 1.5 min or PT30S.
// A bare number is seconds.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.Join(strings.Fields(text), " "))
	if bareNumber.MatchString(rest) {
		rest += "s"
	}
	rest = strings.TrimPrefix(rest, "pt")
	var total float64
	for more := true; more; more = rest != "" {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil || durationUnits[term[2]] == 0 {
			return 0, fmt.Errorf("%.40q is not a duration: write it like 500ms, 30s or 1m30s", text)
		}
		// The pattern leaves only overflow, which gives infinity and is refused below.
		count, _ := strconv.ParseFloat(term[1], 64)
		total += math.Round(count * float64(durationUnits[term[2]]))
		rest = rest[len(term[0]):]
	}
	if total > float64(maxDuration) {
		return 0, fmt.Errorf("%.40q is longer than the limit of %.0f hours", text, maxDuration.Hours())
	}
	return time.Duration(total), nil
}

// parseSize reads a number of bytes, such as 30000, 20 kB or 1.5MiB.
func parseSize(text string) (int64, error) {
	text = strings.TrimSpace(text)
	if bareNumber.MatchString(text) {
		text += " bytes"
	}
	if parts := sizeText.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		count, _ := strconv.ParseFloat(parts[1], 64)
		size := math.Round(count * float64(sizeUnits[parts[2]]))
		if size >= 1 && size <= 1e12 && (sizeUnits[parts[2]] > 1 || size == count) {
			return int64(size), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a size: write it like 30000, 20kB or 1.5MiB", text)
}

// parseNumber parses a number from minimum to maximum, with unit as an optional suffix.
func parseNumber(text, unit string, minimum, maximum float64) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(text, unit)), 64)
	if err == nil && n >= minimum && n <= maximum {
		return n, nil
	}
	return 0, fmt.Errorf("expected a number from %g to %g, not %.40q", minimum, maximum, text)
}
