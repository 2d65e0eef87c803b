package observe

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAFloodIsNotTakenForAWholeLog(t *testing.T) {
	const lines, size = 3 * floodBytes / 1000, 1000
	for over, want := range map[time.Duration]error{floodTime: errFlood, 5 * floodTime: nil} {
		var log bytes.Buffer
		for i := range time.Duration(lines) {
			fmt.Fprintln(&log, time.Unix(1e9, 0).Add(over*i/lines).Format(time.RFC3339Nano), strings.Repeat("x", size))
		}
		seen := 0
		err := readStamped(&log, func(_ time.Time, line []byte) {
			if seen++; len(line) != size {
				t.Fatalf("line %d is cut to %d bytes", seen, len(line))
			}
		})
		if !errors.Is(err, want) || (seen == lines) != (want == nil) {
			t.Errorf("over %s: got %v after %d lines", over, err, seen)
		}
	}
}
