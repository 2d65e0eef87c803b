package scenarios

import (
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for _, text := range []string{"90", " 90 s", "90\u00a0s", "1m30s", "1m 30s", "1.5 min", "1 Minute 30 seconds", "90000ms", "PT1M30S", ".025h"} {
		if got, err := ParseDuration(text); got != 90*time.Second || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "s", "-1s", "1m30", "1,5s", "1:30", "1 000 ms", "2 days", "25h", "NaN", "99999999999999999999"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"30000": 30000, "20 kB": 20000, "1.5MiB": 3 << 19, "2Ki": 2048, "0": 0, "1.500": 0, "1,500": 0, "3 bits": 0,
	} {
		if got, err := parseSize(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}
