package timeline

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
)

var errNotRecording = errors.New("not a lastcall recording")

type reader struct {
	recording    Recording
	records      int
	allowance    allowance
	decompressor *zstd.Decoder
	lines        *bufio.Reader
	block        bytes.Buffer
}

// ReadFile reads the recording at a path.
func ReadFile(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	recording, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return recording, nil
}

// Read reads a recording of any format up to Format. One that was cut short is read up to its last
// whole frame, and has no End.
func Read(in io.Reader) (*Recording, error) {
	decompressor, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return nil, err
	}
	defer decompressor.Close()
	r := &reader{decompressor: decompressor, lines: bufio.NewReaderSize(nil, maxLine)}
	err = r.readFrames(bufio.NewReader(in))
	switch header := r.recording.Header; {
	case r.records == 0 || header.Format < 1:
		return nil, errNotRecording
	case header.Format > Format:
		return nil, fmt.Errorf("the recording has format %d and this lastcall reads formats 1 to %d: use lastcall %s or later",
			header.Format, Format, header.Version)
	case errors.Is(err, ErrFull):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("the recording is damaged at record %d: %w", r.records+1, err)
	}
	return &r.recording, nil
}

func (r *reader) readFrames(in *bufio.Reader) error {
	var frame bytes.Buffer
	for r.recording.Header.Format <= Format {
		kind, err := readFrame(in, &frame)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		r.allowance.fileSize += frame.Len()
		// Given a Buffer, the library would unpack all of it at once, however much that is.
		if err := r.decompressor.Reset(bufio.NewReader(&frame)); err != nil {
			return err
		}
		switch {
		case kind == linesFrame:
			err = r.readLines()
		case kind == requestsFrame && r.records > 0:
			err = r.readRequests()
		case kind != paddingFrame:
			err = fmt.Errorf("a frame is of the unknown kind %#x", uint32(kind))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readLines() error {
	r.lines.Reset(r.decompressor)
	for {
		line, err := r.lines.ReadSlice('\n')
		if errors.Is(err, io.EOF) && len(line) == 0 {
			return nil
		} else if err != nil {
			return err
		}
		if err := r.claim(linesFrame, line); err != nil {
			return err
		}
		var record Record
		if err := json.Unmarshal(line, &record); err != nil {
			return err
		}
		if r.records == 0 && record.Header == nil {
			return errNotRecording
		}
		r.recording.Add(record)
		if err := r.count(1); err != nil {
			return err
		}
	}
}

func (r *reader) readRequests() error {
	r.block.Reset()
	if n, err := r.block.ReadFrom(io.LimitReader(r.decompressor, maxBlock)); err != nil || n == maxBlock {
		return cmp.Or(err, errBadBlock)
	}
	if err := r.claim(requestsFrame, r.block.Bytes()); err != nil {
		return err
	}
	before := r.recording.Requests.Len()
	if err := r.recording.Requests.addBlock(r.block.Bytes()); err != nil {
		return err
	}
	return r.count(r.recording.Requests.Len() - before)
}

func (r *reader) claim(kind frameKind, content []byte) error {
	if r.allowance.claim(kind, content); r.allowance.lacking() > 0 {
		return errInflated
	}
	return nil
}

func (r *reader) count(records int) error {
	if r.records += records; r.records > MaxRecords {
		return ErrFull
	}
	return nil
}
