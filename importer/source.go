package importer

import (
	"errors"
	"fmt"
	"io"

	"lastcall/scenarios"
)

// source bounds what a decoder may take for one entry, and notices a last line that is not whole.
type source struct {
	in    io.Reader
	taken int
	// lines says that the format ends each entry with a line break.
	lines   bool
	last    byte
	failure error
}

func (s *source) Read(p []byte) (int, error) {
	if s.taken > maxResult {
		s.failure = errTooLarge
		return 0, s.failure
	}
	n, err := s.in.Read(p)
	if s.taken += n; n > 0 {
		s.last = p[n-1]
	}
	if errors.Is(err, io.EOF) && s.lines && s.last != '\n' {
		err = errCutShort
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.failure = err
	}
	return n, err
}

// advice is an error of our own wording.
type advice string

func (a advice) Error() string { return string(a) }

// explain replaces a library's error, which may quote the entry.
func (s *source) explain(err error, format scenarios.ResultFormat) error {
	switch _, ours := errors.AsType[advice](err); {
	case ours:
		return err
	case s.failure != nil:
		return s.failure
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	return fmt.Errorf("it is not in %s's format", format)
}
