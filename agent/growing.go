package agent

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

var errRewritten = errors.New("the results file was started again: the tool must write it once, from start to end")

// growingFile reads a file that may not exist yet, and ends only when writing has.
type growingFile struct {
	path    string
	writing context.Context
	// idle is called before each wait.
	idle func()

	file *os.File
	read int64
}

func (g *growingFile) Read(p []byte) (int, error) {
	for {
		// This is asked first, so that the last look comes after the last write.
		last := g.writing.Err() != nil
		if n, err := g.look(p); n > 0 || last || !errors.Is(err, io.EOF) {
			return n, err
		}
		g.idle()
		time.Sleep(collectInterval)
	}
}

func (g *growingFile) look(p []byte) (n int, err error) {
	if g.file == nil {
		if g.file, err = os.Open(g.path); errors.Is(err, fs.ErrNotExist) {
			return 0, io.EOF
		} else if err != nil {
			return 0, err
		}
	}
	n, err = g.file.Read(p)
	if g.read += int64(n); errors.Is(err, io.EOF) && g.rewritten() {
		return 0, errRewritten
	}
	return n, err
}

func (g *growingFile) rewritten() bool {
	ours, err := g.file.Stat()
	named, nameErr := os.Stat(g.path)
	return err != nil || nameErr != nil || !os.SameFile(ours, named) || ours.Size() < g.read
}

func (g *growingFile) close() error {
	if g.file == nil {
		return nil
	}
	return g.file.Close()
}
