package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mattn/go-runewidth"
)

func TestProgressInALogPrintsFewLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, false)
		p.Say("two\nlines\n")
		p.Status("first")
		p.Status("too soon")
		time.Sleep(statusInterval)
		p.Status("first")
		p.Status("second")
		p.Close()
		time.Sleep(statusInterval)
		p.Status("closed")
		if want := "   0.0s  two\n         lines\n   0.0s  first\n   5.0s  second\n"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}

func TestLiveProgressRedrawsOneLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out, true)
		p.Status("first")
		p.Status("second\n\x1b[2J")
		p.Say("said")
		p.Close()
		p.Status("closed")
		const second = `   0.0s  second \x1b[2J`
		if want := "   0.0s  first" + eraseLine + second + eraseLine + "   0.0s  said\n" + second + eraseLine; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}

func TestLiveProgressNeverWraps(t *testing.T) {
	var out strings.Builder
	NewProgress(&out, true).Status(strings.Repeat("幅", 100))
	if width := runewidth.StringWidth(out.String()); width >= defaultColumns || !strings.HasSuffix(out.String(), "…") {
		t.Errorf("%q is %d columns wide", out.String(), width)
	}
}
