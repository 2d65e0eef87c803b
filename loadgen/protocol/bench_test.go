package protocol

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// timed reports CPU time too, which other work on the machine hardly moves. The servers run in this
// process, so it includes theirs. A CPU profile tells the two apart.
func timed(b *testing.B, call func()) {
	used := func() int64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	b.ReportAllocs()
	before := used()
	for b.Loop() {
		call()
	}
	b.ReportMetric(float64(used()-before)/float64(b.N), "cpu-ns/op")
}

// overSizes runs a benchmark with a small body and a large one.
func overSizes(b *testing.B, name string, run func(b *testing.B, body []byte)) {
	for _, size := range []int{100, 1 << 20} {
		b.Run(fmt.Sprintf("%s/%dB", name, size), func(b *testing.B) {
			run(b, bytes.Repeat([]byte("m"), size))
		})
	}
}

func repeatKept(b *testing.B, s server, class scenarios.Class) {
	c := s.connect(b, class)
	timed(b, func() {
		if got := c.call(Call{}); got.Outcome != timeline.OK || !c.Usable() {
			b.Fatalf("got %+v", got)
		}
	})
}

func repeatFresh(b *testing.B, s server, class scenarios.Class) {
	c := s.connect(b, class)
	timed(b, func() {
		conn, err := s.dial(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		c.Session = c.client.Open(conn)
		expect(b, c.call(Call{Last: true}), timeline.OK, "")
		c.Close()
	})
}

func BenchmarkHTTP(b *testing.B) {
	for _, protocol := range []scenarios.Protocol{scenarios.HTTP1, scenarios.HTTP2} {
		for _, tls := range []bool{false, true} {
			serve := func(b *testing.B, body []byte) server {
				return serveHTTP(b, tls, func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					w.Header().Set("Content-Length", strconv.Itoa(len(body)))
					_, _ = w.Write(body)
				})
			}
			name := fmt.Sprintf("%s/tls=%t", protocol, tls)
			overSizes(b, name+"/get", func(b *testing.B, body []byte) {
				repeatKept(b, serve(b, body), classOf(protocol, scenarios.Request{}))
			})
			overSizes(b, name+"/post", func(b *testing.B, body []byte) {
				repeatKept(b, serve(b, nil), classOf(protocol, scenarios.Request{Method: http.MethodPost, Body: body}))
			})
			b.Run(name+"/fresh", func(b *testing.B) {
				repeatFresh(b, serve(b, nil), classOf(protocol, scenarios.Request{}))
			})
		}
	}
}

func BenchmarkGRPC(b *testing.B) {
	b.Run("health", func(b *testing.B) {
		repeatKept(b, serveGRPC(b, nil).server, classOf(scenarios.GRPC, scenarios.Request{}))
	})
	overSizes(b, "echo", func(b *testing.B, body []byte) {
		request := rpc("UnaryCall", `{"payload": {"body": "`+base64.StdEncoding.EncodeToString(body)+`"}}`)
		repeatKept(b, serveGRPC(b, reflectV1).server, classOf(scenarios.GRPC, request))
	})
}

func BenchmarkStream(b *testing.B) {
	overSizes(b, "websocket", func(b *testing.B, body []byte) {
		repeatFresh(b, serveWebSocket(b, false, func(socket *websocket.Conn) {
			if kind, text, err := socket.Read(b.Context()); err == nil && socket.Write(b.Context(), kind, text) == nil {
				_ = socket.Close(websocket.StatusNormalClosure, "")
			}
		}), streamOf(scenarios.WebSocket, scenarios.Request{Body: body}))
	})
	overSizes(b, "sse", func(b *testing.B, body []byte) {
		repeatFresh(b, serveText(b, fmt.Sprintf("%s%x\r\n%s\r\n0\r\n\r\n", chunkedHead, len(body), body)), events)
	})
}
