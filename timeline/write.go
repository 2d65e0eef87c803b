package timeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

// Format is the version of the file that Writer writes. Format 1 is Zstandard frames of JSON lines, a
// Record on each line, the Header first. Format 2 moves the requests into frames of their own.
// Format 3 adds the drain check's records, which an earlier reader would misjudge.
const Format = 3

// Writer appends records to a recording's file. After an error it must not be used.
type Writer struct {
	out        io.Writer
	compressor *zstd.Encoder
	lines      bytes.Buffer
	requests   Packer
	records    int
	allowance  allowance
}

// NewWriter starts a recording on out. The first record must be a Header.
func NewWriter(out io.Writer) (*Writer, error) {
	compressor, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockSize), zstd.WithAllLitEntropyCompression(true))
	return &Writer{out: out, compressor: compressor}, err
}

// Append adds a record to the current block. A request's times are cut to whole microseconds.
func (w *Writer) Append(record Record) error {
	if w.records++; w.records > MaxRecords {
		return ErrFull
	}
	before := w.size()
	if record.Request != nil {
		w.requests.Add(record.Request)
	} else if err := json.NewEncoder(&w.lines).Encode(record); err != nil {
		return err
	}
	if size := w.size() - before; size > maxLine {
		return fmt.Errorf("a record has %d bytes, and a recording takes none over %d", size, maxLine)
	}
	if w.records == 1 || w.size() >= blockSize {
		return w.Flush()
	}
	return nil
}

func (w *Writer) size() int {
	return w.lines.Len() + w.requests.size()
}

// Flush writes the current block, so that it outlives a crash.
func (w *Writer) Flush() error {
	// The requests go first, so that a file with an End has them all.
	if err := w.write(requestsFrame, w.requests.Block()); err != nil {
		return err
	}
	defer w.lines.Reset()
	return w.write(linesFrame, w.lines.Bytes())
}

func (w *Writer) write(kind frameKind, content []byte) error {
	if len(content) == 0 {
		return nil
	}
	frame := w.compressor.EncodeAll(content, nil)
	w.allowance.fileSize += len(frame)
	w.allowance.claim(kind, content)
	if kind != linesFrame {
		frame = skippable(kind, frame)
	}
	if lacking := w.allowance.lacking(); lacking > 0 {
		w.allowance.fileSize += lacking
		frame = append(skippable(paddingFrame, make([]byte, lacking)), frame...)
	}
	_, err := w.out.Write(frame)
	return err
}
