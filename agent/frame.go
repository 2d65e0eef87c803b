package agent

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
)

const (
	maxPayload = 12_000
	// maxLine holds a frame of maxPayload, and is what a container's log takes as one line.
	maxLine = 16 << 10
)

// frame is a piece of one direction's bytes, and word of the other's. It travels as a line of
// base64 with a checksum, as a container's streams can begin and end anywhere.
type frame struct {
	header
	payload []byte
}

type header struct {
	// Offset numbers the payload's first byte. Ack is how many of the peer's bytes have been read.
	Offset, Ack uint64
	// Rewinds counts this end's requests to send again from Ack, and Rewound is the peer's that was last obeyed.
	Rewinds, Rewound uint32
	// Knock asks for a frame in return.
	Knock bool
}

// line begins with a newline too, which ends whatever a broken stream left.
func (f frame) line() []byte {
	raw, _ := binary.Append(nil, binary.BigEndian, f.header)
	raw = append(raw, f.payload...)
	raw = binary.BigEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw))
	return append(base64.RawStdEncoding.AppendEncode([]byte{'\n'}, raw), '\n')
}

func parseFrame(line []byte) (f frame, whole bool) {
	raw, err := base64.RawStdEncoding.AppendDecode(nil, line)
	end := len(raw) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(raw[:end]) != binary.BigEndian.Uint32(raw[end:]) {
		return f, false
	}
	n, err := binary.Decode(raw[:end], binary.BigEndian, &f.header)
	f.payload = raw[n:end]
	return f, err == nil
}

// LastWords gives the end of an agent's log without its frames.
func LastWords(log string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.Contains(line, " ") }), "; ")
}
