package scenarios

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestDurationsReadBackAsGoWritesThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := time.Duration(rapid.Int64Range(0, int64(maxDuration)).Draw(t, "duration"))
		if got, err := ParseDuration(want.String()); got != want || err != nil {
			t.Fatalf("%v: got %v, %v", want, got, err)
		}
	})
}

func TestADamagedScenarioLoadsOrNamesItsFile(t *testing.T) {
	t.Setenv("TOKEN", "hunter2")
	inFolder(t, map[string]string{"app.yaml": manifest, "body.json": "{}", "api.pb": "pb"})
	pieces := rapid.SampledFrom([]string{"", "~", "[]", "{}", "[[a]]", "{a: b}", "-1", "1e999", "''", "&a", "*a", "<<:", "'{{x}}'", "\n---\n"})
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.Split(everyKey, "\n")
		for range rapid.IntRange(1, 3).Draw(t, "changes") {
			i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
			words := strings.Split(lines[i], " ")
			words[rapid.IntRange(0, len(words)-1).Draw(t, "word")] = pieces.Draw(t, "piece")
			lines[i] = strings.Join(words, " ")
		}
		if err := os.WriteFile("s.yaml", []byte(strings.Join(lines, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
		all, err := Load([]string{"s.yaml"})
		if err == nil {
			if len(all) == 0 {
				t.Fatal("neither a scenario nor an error")
			}
			return
		}
		for line := range strings.Lines(err.Error()) {
			if !strings.HasPrefix(line, "s.yaml:") || strings.Contains(line, "hunter2") {
				t.Fatalf("got %q", line)
			}
		}
	})
}
