package protocol

import (
	"bytes"
	"encoding/binary"
	"net/http"
	"slices"
	"strconv"

	"golang.org/x/net/http2"
	"google.golang.org/grpc/codes"

	"lastcall/timeline"
)

const (
	grpcContentType = "application/grpc"
	// grpcPrefix is a message's compression flag and length.
	grpcPrefix = 5
	// messageCost is the memory that even an empty message takes.
	messageCost = 24
	// serving is the usual answer to a health check, which is not worth turning into JSON.
	serving = "\x08\x01"
)

var grpcHeaders = map[string]string{"Content-Type": grpcContentType, "Te": "trailers"}

// invoke makes a gRPC call. Outside a stream class, a streaming method gets one message and is read to its end.
func (s *http2Session) invoke(client *Client, call Call, record *timeline.Request) error {
	methods := client.methods.Load()
	if methods == nil {
		return &failure{timeline.Unsent, "the gRPC method is not known yet"}
	}
	l, method := client.links[call.Link], (*methods)[call.Link]
	request := method.fixedRequest
	if request == nil {
		var err error
		if request, err = method.encode(l.body.render(call.Values)); err != nil {
			return &failure{timeline.Unsent, "with its placeholders filled, the body does not fit the gRPC method"}
		}
	}
	st := s.newStream(l, call, record)
	defer st.release()
	answer := newGRPCAnswer(st, l.check.needsBody || method.isHealth)
	if client.class.Stream && method.streams() {
		return answer.follow(method, request)
	}
	code, err := answer.complete(request)
	if err != nil {
		return err
	}
	if !l.check.acceptsCode(code) {
		return badCode(code)
	}
	if code == codes.OK && answer.count == 0 && !method.IsStreamingServer() {
		return &failure{timeline.Truncated, "the gRPC call ended with no message"}
	}
	if method.isHealth && !l.check.needsBody && len(answer.messages) == 1 && string(answer.messages[0]) == serving {
		return l.check.content(st.fields, nil, call.Values)
	}
	text, err := method.decode(answer.messages)
	if err != nil {
		return err
	}
	if code == codes.OK && method.isHealth && !isServing(text) {
		return &failure{timeline.BadContent, "the health check's status is not SERVING"}
	}
	return l.check.content(st.fields, text, call.Values)
}

func (c *check) acceptsCode(code codes.Code) bool {
	return slices.Contains(c.statuses, int(code)) || len(c.statuses) == 0 && code == codes.OK
}

func badCode(code codes.Code) error {
	return &failure{timeline.BadStatus, "gRPC " + code.String()}
}

func frameMessage(message []byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
}

// grpcAnswer splits a stream's DATA into messages.
type grpcAnswer struct {
	*http2Stream
	count int
	// messages are the first ones, up to maxKept bytes in all, if keep is set.
	messages [][]byte
	keep     bool
	keptSize int64
	// prefix, current and missing describe the message being read.
	prefix, current []byte
	missing         int64
}

func newGRPCAnswer(st *http2Stream, keep bool) *grpcAnswer {
	a := &grpcAnswer{http2Stream: st, keep: keep}
	st.body.watch = a.split
	return a
}

func (a *grpcAnswer) split(piece []byte) error {
	for len(piece) > 0 {
		if len(a.prefix) < grpcPrefix {
			n := min(len(piece), grpcPrefix-len(a.prefix))
			a.prefix, piece = append(a.prefix, piece[:n]...), piece[n:]
			if len(a.prefix) < grpcPrefix {
				return nil
			}
			if a.prefix[0] != 0 { // we offer no compression
				return &failure{timeline.Garbled, "a gRPC message is compressed or malformed"}
			}
			a.missing = int64(binary.BigEndian.Uint32(a.prefix[1:]))
			a.keptSize += grpcPrefix + a.missing
			a.keep = a.keep && a.keptSize <= maxKept
		}
		n := min(int64(len(piece)), a.missing)
		if a.keep = a.keep && a.session.keeper.claim(int(n)+messageCost); a.keep {
			a.current = append(a.current, piece[:n]...)
		}
		if piece, a.missing = piece[n:], a.missing-n; a.missing == 0 {
			if a.keep {
				a.messages = append(a.messages, a.current)
			}
			a.count, a.prefix, a.current = a.count+1, a.prefix[:0], nil
		}
	}
	return nil
}

// complete sends one message and reads the answer to its end.
func (a *grpcAnswer) complete(request []byte) (codes.Code, error) {
	if err := a.start(request, true); err != nil {
		return 0, err
	}
	if err := a.await(a.hasHead); err != nil {
		return 0, err
	}
	if err := a.checkHead(); err != nil {
		return 0, err
	}
	if err := a.await(a.hasEnded); err != nil {
		return 0, err
	}
	return a.code()
}

// checkHead refuses an answer from something that is not a gRPC server, such as a proxy's error page.
func (a *grpcAnswer) checkHead() error {
	switch {
	case !a.hasHead() || a.fields.Peek("grpc-status") != nil:
		return nil
	case a.status != http.StatusOK:
		return badStatus(a.status)
	case !bytes.HasPrefix(a.fields.Peek("content-type"), []byte(grpcContentType)):
		return &failure{timeline.Garbled, "the answer is not gRPC"}
	}
	return nil
}

// code is the status of a call that has ended.
func (a *grpcAnswer) code() (codes.Code, error) {
	code, err := strconv.ParseUint(string(a.fields.Peek("grpc-status")), 10, 31)
	if err != nil {
		return 0, &failure{timeline.Truncated, "the gRPC call ended with no status"}
	}
	a.record.Status = int(code)
	if code == 0 && len(a.prefix) > 0 {
		return 0, &failure{timeline.Truncated, "the gRPC call ended part-way through a message"}
	}
	return codes.Code(code), nil
}

// follow runs the call as a stream.
func (a *grpcAnswer) follow(method *grpcMethod, request []byte) error {
	if err := a.open(method, request); err != nil {
		return err
	}
	if !method.IsStreamingClient() {
		request = nil
	}
	if err := a.hold(request); err != nil {
		return err
	}
	if a.ended {
		// Once we have left, the status matters only where it is the answer to all that we sent.
		if err := a.judgeEnd(); err != nil && (!a.left || !method.IsStreamingServer()) {
			a.record.LastOnConn = false
			return err
		}
	}
	text, err := method.decode(a.messages)
	if err != nil {
		return err
	}
	return a.link.check.streamed(a.fields, text, a.call, a.record)
}

func (a *grpcAnswer) open(method *grpcMethod, request []byte) error {
	if err := a.start(request, !method.IsStreamingClient()); err != nil {
		return err
	}
	if !method.IsStreamingServer() {
		// No headers come until we end our side, but an answer to a PING shows that the request was read.
		a.session.tell(func(out *http2.Framer) error { return out.WritePing(false, [8]byte{}) })
	}
	if err := a.await(func() bool { return a.hasHead() || a.pinged }); err != nil {
		return err
	}
	return a.checkHead()
}

// judgeEnd tells an orderly end from a cut, and both from a refusal, whose status comes with the headers.
func (a *grpcAnswer) judgeEnd() error {
	if err := a.checkHead(); err != nil {
		return err
	}
	code, err := a.code()
	switch {
	case err != nil:
		return cut(err)
	case code == codes.OK || a.link.check.acceptsCode(code) || code == codes.Unavailable && a.hasTrailers:
		return nil
	case a.hasTrailers:
		return cut(badCode(code))
	}
	return badCode(code)
}
