package protocol

import (
	"bytes"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// checked makes the client keep what it reads.
var checked = scenarios.Request{Expect: scenarios.Expect{Contains: "done"}}

// callBounded allows the call a second, and fails if it outstays that or leaves much memory in use.
func callBounded(t *testing.T, c caller) timeline.Request {
	t.Helper()
	inUse := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before, deadline := inUse(), time.Now().Add(time.Second)
	done := make(chan timeline.Request)
	go func() { done <- c.call(Call{Deadline: deadline}) }()
	for tick := time.Tick(400 * time.Millisecond); ; {
		select {
		case record := <-done:
			return record
		case <-tick:
		}
		if grown := inUse() - before; grown > 64<<20 || time.Since(deadline) > patience/2 {
			_ = c.conn.Close()
			t.Fatalf("%d bytes more are in use %s after the deadline, and it ends as %+v", grown, time.Since(deadline), <-done)
		}
	}
}

func TestHTTP1AnswersWithoutEnd(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	for name, test := range map[string]struct {
		start, again string
		want         timeline.Outcome
	}{
		"silence":          {"", "", timeline.Timeout},
		"half a head":      {ok, "", timeline.Timeout},
		"blank lines":      {"", "\r\n", timeline.Garbled},
		"status line":      {"HTTP/1.1 200 ", "secret", timeline.Garbled},
		"headers":          {ok, "Note: secret\r\n", timeline.Garbled},
		"one header":       {ok + "Note: ", "secret", timeline.Garbled},
		"interim answers":  {"", "HTTP/1.1 102 Processing\r\n\r\n", timeline.Timeout},
		"body":             {ok + "\r\n", "secret", timeline.Timeout},
		"stated length":    {ok + "Content-Length: 9000000000000\r\n\r\n", "secret", timeline.Timeout},
		"chunks":           {chunkedHead, "6\r\nsecret\r\n", timeline.Timeout},
		"one chunk":        {chunkedHead + "7fffffffffffffff\r\n", "secret", timeline.Timeout},
		"a chunk's size":   {chunkedHead, "0", timeline.Garbled},
		"chunk extensions": {chunkedHead + "1", ";secret", timeline.Garbled},
		"trailers":         {chunkedHead + "0\r\n", "Note: secret\r\n", timeline.Timeout},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := serveRaw(t, func(conn *net.TCPConn) {
				reply(conn, test.start)
				for more := strings.Repeat(test.again, 10_000); more != ""; time.Sleep(time.Millisecond) {
					if _, err := io.WriteString(conn, more); err != nil {
						return
					}
				}
				awaitClose(conn)
			}).connect(t, classOf(scenarios.HTTP1, checked))
			if test.want == timeline.Timeout && test.again == "" {
				expect(t, c.call(soon()), test.want, "")
			} else if test.want == timeline.Timeout {
				expect(t, callBounded(t, c), test.want, "")
			} else {
				expect(t, c.call(Call{}), test.want, "")
			}
			expectEqual(t, "usable", c.Usable(), false)
		})
	}
}

func TestMalformedHTTP1(t *testing.T) {
	for name, text := range map[string]string{
		"no status":           "HTTP/1.1\r\n\r\n",
		"a word for a status": "HTTP/1.1 secret OK\r\n\r\n",
		"status below 100":    "HTTP/1.1 042 OK\r\nContent-Length: 0\r\n\r\n",
		"negative length":     "HTTP/1.1 200 OK\r\nContent-Length: -5\r\n\r\nsecret",
		"a word for a length": "HTTP/1.1 200 OK\r\nContent-Length: secret\r\n\r\n",
		"length past 64 bits": "HTTP/1.1 200 OK\r\nContent-Length: 99999999999999999999999\r\n\r\n",
		"two lengths":         "HTTP/1.1 200 OK\r\nContent-Length: 6\r\nContent-Length: 2\r\n\r\nsecret",
		"header with no name": "HTTP/1.1 200 OK\r\nsecret\r\nContent-Length: 0\r\n\r\n",
		"negative chunk":      chunkedHead + "-1\r\nsecret\r\n0\r\n\r\n",
		"chunk past 64 bits":  chunkedHead + "fffffffffffffffff\r\nsecret",
		"chunk too long":      chunkedHead + "2\r\nsecret\r\n0\r\n\r\n",
		"binary":              "\xff\x00\xfe\x01secret",
	} {
		t.Run(name, func(t *testing.T) {
			c := serveRaw(t, func(conn *net.TCPConn) { reply(conn, text); awaitClose(conn) }).connect(t, classOf(scenarios.HTTP1, scenarios.Request{}))
			expect(t, c.call(Call{}), timeline.Garbled, "")
			expectEqual(t, "usable", c.Usable(), false)
		})
	}
}

func TestHTTP2AnswersWithoutEnd(t *testing.T) {
	const indexedField = 0x80 | 16 // "accept-encoding: gzip, deflate", from the static table
	head := func(p peer) { p.headers(false, ":status", "200") }
	opened := func(p peer) { _ = p.WriteHeaders(http2.HeadersFrameParam{StreamID: 1, BlockFragment: []byte{0x88}}) }
	frame := bytes.Repeat([]byte{indexedField}, maxFrameSize)
	for name, test := range map[string]struct {
		start, again func(peer)
		want         timeline.Outcome
	}{
		"interim answers": {func(peer) {}, func(p peer) { p.headers(false, ":status", "102") }, timeline.Timeout},
		"body":            {head, func(p peer) { _ = p.WriteData(1, false, frame) }, timeline.Timeout},
		"pings":           {head, func(p peer) { _ = p.WritePing(false, [8]byte{}) }, timeline.Timeout},
		"trailers":        {head, func(p peer) { p.headers(false, "note", "secret") }, timeline.Garbled},
		"headers":         {opened, func(p peer) { _ = p.WriteContinuation(1, false, frame) }, timeline.Garbled},
		"headers that swell": {func(p peer) {
			opened(p)
			_ = p.WriteContinuation(1, false, frame)
			_ = p.WriteContinuation(1, true, frame)
		}, func(peer) { time.Sleep(time.Millisecond) }, timeline.Garbled},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := serveFrames(t, func(p peer) {
				for test.start(p); p.WriteRawFrame(0xff, 0, 0, nil) == nil; {
					test.again(p)
				}
			}).connect(t, classOf(scenarios.HTTP2, checked))
			if test.want == timeline.Timeout {
				expect(t, callBounded(t, c), test.want, "")
			} else {
				expect(t, c.call(Call{}), test.want, "")
			}
		})
	}
}

func TestAFloodOfFramesBetweenCallsEndsTheSession(t *testing.T) {
	c := serveFrames(t, func(p peer) {
		p.headers(true, ":status", "200")
		_, _ = p.conn.Write(bytes.Repeat([]byte{0, 0, 0, 0xff, 0, 0, 0, 0, 0}, 10*mostIdleFrames))
		awaitClose(p.conn)
	}).connect(t, http2Get)
	expect(t, c.call(Call{}), timeline.OK, "")
	began := time.Now()
	c.awaitUnusable(t)
	expectEqual(t, "the server gave up first", time.Since(began) > patience/2, false)
}

func TestAnAnswerThatCouldNotBeKeptIsNotBlamed(t *testing.T) {
	sharedInUse.Add(sharedKept)
	defer sharedInUse.Add(-sharedKept)
	padding := strings.Repeat(" ", 3*ownKept)
	for name, test := range map[string]struct {
		body   string
		expect scenarios.Expect
		want   timeline.Outcome
	}{
		"small and wrong":     {"none", checked.Expect, timeline.BadContent},
		"found early":         {"done" + padding, checked.Expect, timeline.OK},
		"found late":          {padding + "done", checked.Expect, timeline.Unsent},
		"only a part matches": {padding + "error", scenarios.Expect{Matches: `^ *$`}, timeline.Unsent},
	} {
		t.Run(name, func(t *testing.T) {
			c := serveText(t, "HTTP/1.1 200 OK\r\n\r\n"+test.body).connect(t, classOf(scenarios.HTTP1, scenarios.Request{Expect: test.expect}))
			expect(t, c.call(Call{}), test.want, "")
			expectEqual(t, "memory in use", sharedInUse.Load(), sharedKept)
		})
	}
}
