package observe

import (
	"errors"
	"flag"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"
)

const stamp = "2027-01-04T11:00:00.250000000Z "

func TestEveryLineIsSeenOnceAndBounded(t *testing.T) {
	const limit = 16
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOf(rapid.StringMatching(`[a-z ]{1,50}`)).Draw(t, "lines")
		var got, want []string
		for _, line := range lines {
			want = append(want, line[:min(len(line), limit)])
		}
		log := strings.Join(lines, "\n") + strings.Repeat("\n", rapid.IntRange(0, min(1, len(lines))).Draw(t, "last break"))
		err := readLines(strings.NewReader(log), limit, func(line []byte, _ bool) { got = append(got, string(line)) })
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestALogThatBreaksOffIsNotTakenForWhole(t *testing.T) {
	for name, c := range map[string]struct {
		end  io.Reader
		want string
	}{
		"whole":             {strings.NewReader(""), ""},
		"container removed": {strings.NewReader("rpc error: code = NotFound desc = an error occurred when try to find container"), ""},
		"kubelet gave up":   {strings.NewReader("failed to create fsnotify watcher: too many open files"), "too many open files"},
		"connection lost":   {iotest.ErrReader(errors.New("stream reset")), "stream reset"},
	} {
		var lines []string
		err := readStamped(io.MultiReader(strings.NewReader(stamp+"job 1\n"+stamp+"\n"), c.end), func(_ time.Time, line []byte) {
			lines = append(lines, string(line))
		})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || !slices.Equal(lines, []string{"job 1", ""}) {
			t.Errorf("%s: got %q, %v", name, lines, err)
		}
	}
}

func TestWorkLines(t *testing.T) {
	pattern := workPattern{started: regexp.MustCompile(`job (\d+)`), finished: regexp.MustCompile(`(done|failed): job (?P<id>\d+)`)}
	for line, want := range map[string]string{"INFO job 7": "begun 7", "done: job 7": "finished 7", "listening": " "} {
		if kind, id := pattern.match([]byte(line)); string(kind)+" "+string(id) != want {
			t.Errorf("%s: got %s %s", line, kind, id)
		}
	}
}
