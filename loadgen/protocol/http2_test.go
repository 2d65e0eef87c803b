package protocol

import (
	"bytes"
	"io"
	"net"
	"runtime"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"lastcall/scenarios"
	"lastcall/timeline"
)

var http2Get = classOf(scenarios.HTTP2, scenarios.Request{})

// peer is the server's side of an HTTP/2 connection, scripted frame by frame. A write that fails
// shows in what the client records.
type peer struct {
	*http2.Framer
	conn *net.TCPConn
}

// serveFrames runs script once the first request's headers have come, and our SETTINGS are acknowledged.
func serveFrames(t *testing.T, script func(peer)) server {
	return serveRaw(t, func(conn *net.TCPConn) {
		_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
		p := peer{http2.NewFramer(conn, conn), conn}
		p.await(http2.FrameHeaders)
		_ = p.WriteSettings()
		p.await(http2.FrameSettings)
		script(p)
	})
}

// await gives nil if the connection ends first.
func (p peer) await(kind http2.FrameType) http2.Frame {
	for {
		frame, err := p.ReadFrame()
		if err != nil {
			return nil
		}
		if frame.Header().Type == kind {
			return frame
		}
	}
}

func (p peer) headers(ends bool, pairs ...string) {
	var block bytes.Buffer
	for i := 0; i < len(pairs); i += 2 {
		_ = hpack.NewEncoder(&block).WriteField(hpack.HeaderField{Name: pairs[i], Value: pairs[i+1]})
	}
	_ = p.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: block.Bytes(), EndStream: ends, EndHeaders: true})
}

func (p peer) goAway(last uint32, code http2.ErrCode) {
	_ = p.WriteGoAway(last, code, []byte("secret"))
}

func TestHTTP2Endings(t *testing.T) {
	for name, test := range map[string]struct {
		script func(peer)
		want   timeline.Request
	}{
		"GOAWAY below our stream": {func(p peer) { p.goAway(0, http2.ErrCodeNo) },
			timeline.Request{Outcome: timeline.NotStarted, LastOnConn: true}},
		"GOAWAY in two steps": {func(p peer) {
			p.goAway(maxStreamID, http2.ErrCodeNo)
			_ = p.WritePing(false, [8]byte{1})
			p.await(http2.FramePing)
			p.goAway(0, http2.ErrCodeNo)
		}, timeline.Request{Outcome: timeline.NotStarted, LastOnConn: true}},
		"GOAWAY, then the answer": {func(p peer) { p.goAway(1, http2.ErrCodeNo); p.headers(true, ":status", "200") },
			timeline.Request{Outcome: timeline.OK, Status: 200, Answered: true, LastOnConn: true}},
		"GOAWAY, then nothing": {func(p peer) { p.goAway(1, http2.ErrCodeNo) },
			timeline.Request{Outcome: timeline.Closed, LastOnConn: true}},
		"refused stream": {func(p peer) { _ = p.WriteRSTStream(1, http2.ErrCodeRefusedStream) },
			timeline.Request{Outcome: timeline.NotStarted}},
		"reset stream": {func(p peer) { _ = p.WriteRSTStream(1, http2.ErrCodeInternal) },
			timeline.Request{Outcome: timeline.Reset}},
		"reset connection": {func(p peer) { reset(p.conn) }, timeline.Request{Outcome: timeline.Reset}},
		"closed part-way": {func(p peer) { p.headers(false, ":status", "200"); _ = p.WriteData(1, false, []byte("half")) },
			timeline.Request{Outcome: timeline.Truncated, Status: 200, Bytes: 4, Answered: true}},
		"shorter than stated": {func(p peer) { p.headers(true, ":status", "200", "content-length", "4") },
			timeline.Request{Outcome: timeline.Truncated, Status: 200, Answered: true}},
		"no status": {func(p peer) { p.headers(true, ":status", "secret") }, timeline.Request{Outcome: timeline.Garbled, Answered: true}},
		"garbage":   {func(p peer) { _, _ = io.WriteString(p.conn, "secret secret") }, timeline.Request{Outcome: timeline.Garbled}},
	} {
		t.Run(name, func(t *testing.T) {
			c := serveFrames(t, test.script).connect(t, http2Get)
			got := c.call(Call{})
			expect(t, got, test.want.Outcome, "")
			got.Detail = ""
			expectEqual(t, "record", got, test.want)
			c.awaitUnusable(t)
		})
	}
}

func TestUsableAnswersAPing(t *testing.T) {
	idle, acks := make(chan struct{}), make(chan [8]byte, 1)
	c := serveFrames(t, func(p peer) {
		p.headers(true, ":status", "200")
		<-idle
		_ = p.WritePing(false, [8]byte{7})
		if ping, ok := p.await(http2.FramePing).(*http2.PingFrame); ok && ping.IsAck() {
			acks <- ping.Data
		}
		<-idle
		p.goAway(1, http2.ErrCodeNo)
		awaitClose(p.conn)
	}).connect(t, http2Get)
	expect(t, c.call(Call{}), timeline.OK, "")
	idle <- struct{}{}
	eventually(t, "the PING is answered", func() bool { return c.Usable() && len(acks) > 0 })
	expectEqual(t, "the PING's data", <-acks, [8]byte{7})
	close(idle)
	c.awaitUnusable(t)
	expect(t, c.call(Call{}), timeline.NotStarted, "GOAWAY")
}

func TestHTTP2IdleClose(t *testing.T) {
	for name, goAway := range map[string]bool{"announced": true, "silent": false} {
		t.Run(name, func(t *testing.T) {
			idle, closed := make(chan struct{}), make(chan struct{})
			c := serveFrames(t, func(p peer) {
				p.headers(true, ":status", "200")
				if <-idle; goAway {
					p.goAway(1, http2.ErrCodeNo)
				}
				p.conn.Close()
				close(closed)
			}).connect(t, http2Get)
			first := c.call(Call{})
			close(idle)
			expect(t, first, timeline.OK, "")
			<-closed
			if got := c.call(Call{}); goAway {
				expect(t, got, timeline.NotStarted, "GOAWAY")
			} else if runtime.GOOS == "linux" {
				expectEqual(t, "Unread", got.Unread, true)
			}
		})
	}
}

func TestHTTP2ToAnHTTP1Server(t *testing.T) {
	s := serveRaw(t, func(conn *net.TCPConn) {
		reply(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
		awaitClose(conn)
	})
	expect(t, s.connect(t, http2Get).call(Call{}), timeline.Garbled, "plain HTTP/1, not HTTP/2")
}

func TestHTTP2StreamEndings(t *testing.T) {
	for name, test := range map[string]struct {
		end  func(peer)
		want timeline.Outcome
	}{
		"END_STREAM": {func(p peer) { _ = p.WriteData(1, true, nil) }, timeline.OK},
		"GOAWAY, then END_STREAM": {func(p peer) {
			p.goAway(1, http2.ErrCodeNo)
			_ = p.WritePing(false, [8]byte{})
			if frame, err := p.ReadFrame(); err != nil || frame.Header().Type != http2.FramePing {
				t.Errorf("got %v and %v after GOAWAY, expected a PING acknowledgement", frame, err)
			}
			_ = p.WriteData(1, true, nil)
		}, timeline.OK},
		"GOAWAY, then closed":  {func(p peer) { p.goAway(1, http2.ErrCodeNo) }, timeline.StreamCut},
		"GOAWAY with an error": {func(p peer) { p.goAway(1, http2.ErrCodeInternal) }, timeline.StreamCut},
		"reset":                {func(p peer) { _ = p.WriteRSTStream(1, http2.ErrCodeCancel) }, timeline.StreamCut},
		"closed":               {func(peer) {}, timeline.StreamCut},
	} {
		t.Run(name, func(t *testing.T) {
			got := serveFrames(t, func(p peer) {
				p.headers(false, ":status", "200")
				test.end(p)
			}).connect(t, streamOf(scenarios.HTTP2, scenarios.Request{})).call(Call{})
			expect(t, got, test.want, "")
			if test.want == timeline.OK {
				expectEqual(t, "LastOnConn", got.LastOnConn, true)
			}
		})
	}
}
