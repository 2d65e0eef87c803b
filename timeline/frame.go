package timeline

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

// frameKind is the number that a Zstandard frame begins with.
type frameKind uint32

const (
	// linesFrame is an ordinary frame. It holds whole JSON lines, a Record on each.
	linesFrame frameKind = 0xFD2FB528
	// The others are skippable, so `zstd -d` gives the lines alone. A requestsFrame holds an ordinary
	// frame, and that a block of requests.
	requestsFrame frameKind = 0x184D2A5C
	paddingFrame  frameKind = 0x184D2A53
)

func skippable(kind frameKind, content []byte) []byte {
	frame := binary.LittleEndian.AppendUint32(nil, uint32(kind))
	return append(binary.LittleEndian.AppendUint32(frame, uint32(len(content))), content...)
}

// readFrame puts in frame an ordinary frame, or what a skippable one holds. It gives io.EOF if the
// input ends first. The library's own reader would pass over skippable frames.
func readFrame(in *bufio.Reader, frame *bytes.Buffer) (frameKind, error) {
	frame.Reset()
	start, err := in.Peek(zstd.HeaderMaxSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	var header zstd.Header
	if err := header.Decode(start); errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, io.EOF
	} else if err != nil {
		return 0, err
	}
	take := func(n int64) error {
		_, err := io.CopyN(frame, in, n)
		return err
	}
	kind := frameKind(binary.LittleEndian.Uint32(start))
	if err := take(int64(header.HeaderSize)); err != nil {
		return 0, err
	}
	if header.Skippable {
		frame.Reset()
		return kind, take(int64(header.SkippableSize))
	}
	// RFC 8878, 3.1.1.2: each block begins with a bit that marks the last, two for its type, and its size.
	const blockHeader, runOfOneByte, checksum = 3, 1, 4
	for last := false; !last; {
		if err := take(blockHeader); err != nil {
			return 0, err
		}
		b := frame.Bytes()[frame.Len()-blockHeader:]
		size := (int64(b[0]) | int64(b[1])<<8 | int64(b[2])<<16) >> 3
		if last = b[0]&1 == 1; b[0]>>1&3 == runOfOneByte {
			size = 1
		}
		if last && header.HasCheckSum {
			size += checksum
		}
		if err := take(size); err != nil {
			return 0, err
		}
	}
	return kind, nil
}
