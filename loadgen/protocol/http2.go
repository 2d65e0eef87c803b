package protocol

import (
	"bufio"
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// Sizes that RFC 9113 sets until SETTINGS says otherwise.
const (
	frameHeaderSize = 9
	maxFrameSize    = 16 << 10
	initialWindow   = 1<<16 - 1
	headerTableSize = 4096
	maxStreamID     = 1<<31 - 1
)

// mostIdleFrames is how many a server may send between two calls. One that never stops would hold up the next.
const mostIdleFrames = 1000

// http2Session carries one stream at a time. It has no goroutine of its own: frames are read by the
// call that is running, and between calls by Usable.
type http2Session struct {
	*wire
	spent bool

	reader  *bufio.Reader
	framer  *http2.Framer
	decoder *hpack.Decoder
	greeted bool
	// block gathers a header block from its frames, and blockEnds is the first one's END_STREAM.
	block     []byte
	blockEnds bool
	// decoded is the latest block's fields, and decodedSize their size as RFC 7541 counts it.
	decoded     fields
	decodedSize uint32
	// uncredited is the DATA received since the connection's window was last refilled.
	uncredited uint32
	goingAway  bool
	goAwayCode http2.ErrCode

	// writing guards the framer's writing half and out, which an upload shares.
	writing sync.Mutex
	out     bytes.Buffer
	encoder *hpack.Encoder
	encoded bytes.Buffer
	window  *sendWindow

	// stream is the latest stream, and nil before the first.
	stream *http2Stream
}

func openHTTP2(w *wire) Session {
	return newHTTP2Session(w)
}

func newHTTP2Session(w *wire) *http2Session {
	s := &http2Session{
		wire:   w,
		reader: bufio.NewReaderSize(w, frameHeaderSize+maxFrameSize),
		window: newSendWindow(),
	}
	s.decoder = hpack.NewDecoder(headerTableSize, s.onField)
	s.framer = http2.NewFramer(&s.out, s.reader)
	s.framer.SetReuseFrames()
	s.encoder = hpack.NewEncoder(&s.encoded)
	return s
}

func (s *http2Session) Do(client *Client, call Call, record *timeline.Request) {
	exchange := s.exchange
	if client.class.Protocol == scenarios.GRPC {
		exchange = s.invoke
	}
	err := exchange(client, call, record)
	record.Released = call.Split.stop()
	var writtenSince int64
	if s.stream != nil {
		writtenSince = s.socket.written.Load() - s.stream.writtenUpTo.Load()
	}
	s.settle(record, err, writtenSince)
	s.spent = s.spent || call.Last || client.class.Stream
	// A GOAWAY may have come just behind the answer.
	if !s.spent && s.reader.Buffered() > 0 {
		s.catchUp()
	}
	record.LastOnConn = record.LastOnConn || s.goingAway
}

func (s *http2Session) Usable() bool {
	if s.stream == nil {
		// Waiting bytes do no harm, as a server may send its SETTINGS first.
		_, err := s.socket.peek()
		return !s.spent && err == nil
	}
	s.catchUp()
	return !s.spent && !s.goingAway && s.stream.id < maxStreamID
}

// catchUp acts on the frames that have come since the last call.
func (s *http2Session) catchUp() {
	// A write waits only if the server has left a whole buffer of acknowledgements unread.
	_ = s.socket.SetWriteDeadline(time.Now().Add(closeWait))
	frames := 0
	if !s.poll(func() error {
		if frames++; frames > mostIdleFrames {
			return errUnasked
		}
		return s.readFrame()
	}) {
		s.spent = true
	}
}

// exchange makes a plain HTTP/2 call.
func (s *http2Session) exchange(client *Client, call Call, record *timeline.Request) error {
	l := client.links[call.Link]
	st := s.newStream(l, call, record)
	defer st.release()
	if err := st.start(l.body.render(call.Values), true); err != nil {
		return err
	}
	if client.class.Stream {
		return st.follow()
	}
	if err := st.await(st.hasEnded); err != nil {
		return err
	}
	length, err := strconv.ParseInt(string(st.fields.Peek("content-length")), 10, 64)
	if err == nil && st.body.size < length && l.method != http.MethodHead && st.status != http.StatusNotModified {
		return &failure{timeline.Truncated, "the answer is shorter than its stated length"}
	}
	return l.check.answer(st.status, st.fields, &st.body, call.Values)
}

// follow reads the answer as a stream.
func (st *http2Stream) follow() error {
	if err := st.await(st.hasHead); err != nil {
		return err
	}
	if !st.link.check.accepts(st.status) {
		return badStatus(st.status)
	}
	if err := st.hold(nil); err != nil {
		return err
	}
	return st.link.check.streamed(st.fields, st.body.kept, st.call, st.record)
}

// write sends the frames that build makes, in one write.
func (s *http2Session) write(build func(*http2.Framer) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.out.Reset()
	if err := build(s.framer); err != nil {
		return err
	}
	_, err := s.Write(s.out.Bytes())
	return err
}

// tell sends a control frame. If that fails, what the server sent before is still worth reading.
func (s *http2Session) tell(build func(*http2.Framer) error) {
	if s.write(build) != nil {
		s.spent = true
	}
}
