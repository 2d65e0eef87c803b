package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

const (
	statusInterval = 5 * time.Second
	defaultColumns = 80
	eraseLine      = "\r\x1b[2K"
)

// Progress tells the user what a run is doing. Its methods are safe for concurrent use.
type Progress struct {
	w       io.Writer
	live    bool
	started time.Time

	mu      sync.Mutex
	status  string // the last one shown
	shownAt time.Time
	closed  bool
}

// NewProgress starts the clock. Live is for a terminal, where a line can be redrawn.
func NewProgress(w io.Writer, live bool) *Progress {
	return &Progress{w: w, live: live, started: time.Now()}
}

// Say prints a permanent line, with the elapsed time.
func (p *Progress) Say(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	stamp := p.stamp()
	text = Plain(strings.TrimRight(text, "\r\n"))
	fmt.Fprintln(p.w, stamp+strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(stamp))))
	p.draw()
}

// Status shows the current state. When live it replaces the last one. Otherwise it is printed only
// if it has changed, and at most once in 5 s.
func (p *Progress) Status(text string) {
	text = oneLine(text)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
	case p.live:
		p.erase()
		p.status = text
		p.draw()
	case text != "" && text != p.status && time.Since(p.shownAt) >= statusInterval:
		p.status, p.shownAt = text, time.Now()
		fmt.Fprintln(p.w, p.stamp()+text)
	}
}

// Above lets print write to the terminal without meeting the live line, or another's print.
func (p *Progress) Above(print func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	print()
	p.draw()
}

// Close clears the live line. A later Status is ignored, so that it cannot draw over the result.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.status, p.closed = "", true
}

func (p *Progress) stamp() string {
	return fmt.Sprintf("%6.1fs  ", time.Since(p.started).Seconds())
}

func (p *Progress) erase() {
	if p.live && p.status != "" {
		fmt.Fprint(p.w, eraseLine)
	}
}

func (p *Progress) draw() {
	if p.live && p.status != "" {
		// Some terminals wrap as soon as the last column is filled, and then the line cannot be erased.
		fmt.Fprint(p.w, runewidth.Truncate(p.stamp()+p.status, p.columns()-1, "…"))
	}
}

func (p *Progress) columns() int {
	if file, ok := p.w.(interface{ Fd() uintptr }); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 1 {
			return width
		}
	}
	return defaultColumns
}
