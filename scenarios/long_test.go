package scenarios

import (
	"testing"
	"time"
)

func TestLongFlagWithDurationAddsNoClass(t *testing.T) {
	for text, expected := range map[string]time.Duration{
		"10s": 10 * time.Second, " 10 s ": 10 * time.Second, "10": 10 * time.Second, "PT30S": 30 * time.Second,
		"1.5 min": 90 * time.Second, ".5s": 500 * time.Millisecond, "100ms": 100 * time.Millisecond, "10m": 10 * time.Minute,
	} {
		for _, protocol := range []Protocol{HTTP1, HTTP2, GRPC} {
			s := mustLoad(t, "{manifests: app.yaml, long: 1s}")
			equal(t, nil, s.Complete(Flags{Long: text, Protocol: string(protocol)}))
			equal(t, expected, s.LongDuration)
			equal(t, 1, len(s.Classes))
			equal(t, protocol, s.Classes[0].Protocol)
			equal(t, false, s.Classes[0].Long)
		}
	}
}

func TestLongFlagWithRequestKeepsLongKey(t *testing.T) {
	s := mustLoad(t, "{manifests: app.yaml, long: 2.5}")
	equal(t, nil, s.Complete(Flags{Long: "/10s"}))
	equal(t, 2500*time.Millisecond, s.LongDuration)
	equal(t, "/10s", s.Classes[1].Chain[0].Path)
}

func TestInvalidLongFlagIsRejected(t *testing.T) {
	for text, expected := range map[string]string{
		"99ms":  "--long: the duration of the slowest request must be from 100ms to 10m, not 99ms",
		"0":     "from 100ms to 10m, not 0s",
		"10m1s": "from 100ms to 10m, not 10m1s",
		"10x":   `--long: "10x" is not a duration`,
		"-1s":   `--long: "-1s" is not a duration`,
	} {
		wantError(t, new(Scenario).Complete(Flags{Long: text}), expected)
	}
	wantError(t, new(Scenario).Complete(Flags{Long: "10s", Protocol: "sse"}), "sse needs the stream's path")
}

func TestInvalidLongKeyIsRejected(t *testing.T) {
	for text, expected := range map[string]string{
		"long: 11m":                           "s.yaml:1: long: the duration of the slowest request must be from 100ms to 10m",
		"long: /slow":                         "add {name: long, path: /slow} to requests",
		"requests: [{name: long, path: 10s}]": "set the scenario's top-level long key, as in long: 10s",
		"requests: [{name: a, long: 10s}]":    "set the scenario's top-level long key, as in long: 10s",
		"long: 10s\nskipDrainCheck: true":     "s.yaml:2: skipDrainCheck: give skipDrainCheck or a long duration, not both",
	} {
		_, err := loadText(t, text)
		wantError(t, err, expected)
	}
}

func TestSkipDrainCheck(t *testing.T) {
	const conflict = "give --skip-drain-check (skipDrainCheck) or a long duration, not both"
	s := mustLoad(t, "{manifests: app.yaml, skipDrainCheck: true}")
	equal(t, nil, s.Complete(Flags{Long: "/slow"}))
	equal(t, true, s.SkipDrainCheck)
	wantError(t, s.Complete(Flags{Long: "10s"}), conflict)
	equal(t, nil, s.Complete(Flags{Long: "10s", SkipDrainCheck: new(false)}))
	equal(t, false, s.SkipDrainCheck)
	wantError(t, s.Complete(Flags{SkipDrainCheck: new(true)}), conflict)
}
