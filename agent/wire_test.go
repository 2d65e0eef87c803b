package agent

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// Lines are lost, cut short, repeated and delayed, as happens around a broken connection.
func TestAWireDeliversEachByteOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ended, end := context.WithCancel(context.Background())
		end() // so that Read does not wait
		ends := [2]*wire{newWire(ended), newWire(ended)}
		var written, read [2]bytes.Buffer
		var old [2][][]byte
		noise := rand.NewChaCha8([32]byte{})
		deliver := func(from int, line []byte) {
			_ = ends[1-from].receive(bytes.NewReader(line), func() {})
			_, _ = io.Copy(&read[from], ends[1-from])
		}
		for range rapid.IntRange(0, 60).Draw(t, "moves") {
			from := rapid.IntRange(0, 1).Draw(t, "from")
			switch move := rapid.SampledFrom([]string{"write", "pass", "cut", "replay"}).Draw(t, "move"); move {
			case "write":
				_, _ = io.CopyN(io.MultiWriter(ends[from], &written[from]), noise, rapid.Int64Range(1, 3*maxPayload).Draw(t, "size"))
			case "replay":
				if len(old[from]) > 0 {
					deliver(from, old[from][rapid.IntRange(0, len(old[from])-1).Draw(t, "line")])
				}
			default:
				line := ends[from].nextLine()
				if old[from] = append(old[from], line); move == "cut" {
					line = append(bytes.Clone(line[:rapid.IntRange(0, len(line)).Draw(t, "at")]), '\n')
				}
				deliver(from, line)
			}
		}
		ends[0].knock()
		for quiet := false; !quiet; {
			quiet = true
			for from, w := range ends {
				if line := w.nextLine(); line != nil {
					quiet = false
					deliver(from, line)
				}
			}
		}
		for from, w := range ends {
			if !bytes.Equal(written[from].Bytes(), read[from].Bytes()) || w.backlog() != 0 {
				t.Fatalf("end %d wrote %d bytes and keeps %d, and the other read %d", from, written[from].Len(), w.backlog(), read[from].Len())
			}
		}
	})
}

func TestAWireSendsNoMoreThanItsWindowUnheard(t *testing.T) {
	w := newWire(t.Context())
	_, _ = w.Write(make([]byte, 3*window))
	sent := 0
	for line := w.nextLine(); line != nil; line = w.nextLine() {
		f, whole := parseFrame(line)
		if sent += len(f.payload); !whole || len(line) > maxLine {
			t.Fatalf("a line of %d bytes is not a frame", len(line))
		}
	}
	if sent != window {
		t.Errorf("sent %d bytes", sent)
	}
}

func TestLastWordsLeaveOutFrames(t *testing.T) {
	line := string(frame{payload: []byte("some records")}.line())
	if got := LastWords(line[9:] + line + "lastcall-agent: no luck\n"); got != "lastcall-agent: no luck" {
		t.Errorf("got %q", got)
	}
}
