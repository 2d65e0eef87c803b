package timeline

import (
	"bytes"
	"errors"
)

const (
	// MaxRecords is the most records that a recording holds.
	MaxRecords = 20_000_000
	maxLine    = 1 << 20
	// A Writer ends a block once it has blockSize bytes, so that none comes near maxBlock.
	blockSize = 1 << 20
	maxBlock  = 4 << 20
)

// ErrFull is the error for a recording of more than MaxRecords.
var ErrFull = errors.New("a recording holds at most 20 million records: lower the rate or the repeats")

var errInflated = errors.New("it unpacks to far more than a recording of its size can hold")

// allowance keeps the memory that a file can claim in proportion to its size. Real times are too
// irregular to come near it, and a Writer pads a file of any others.
type allowance struct {
	fileSize, claimed int
}

const (
	freeMemory    = 32 << 20
	memoryPerByte = 500
)

// claim reckons roughly what some JSON lines, or a block of requests, will take once judged.
func (a *allowance) claim(kind frameKind, content []byte) {
	const perObject, perPackedByte = 128, 16
	size := len(content)
	if kind == requestsFrame {
		size *= perPackedByte
	}
	a.claimed += size + perObject*bytes.Count(content, []byte("{"))
}

// lacking is how much longer the file would have to be.
func (a *allowance) lacking() int {
	return (a.claimed-freeMemory)/memoryPerByte - a.fileSize
}
