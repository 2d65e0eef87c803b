package protocol

import (
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const testHoldTime = 100 * time.Millisecond

// newSplit returns a Split that is released after holdTime.
func newSplit(t *testing.T, method timeline.DrainMethod, holdTime time.Duration) *Split {
	released := make(chan struct{})
	timer := time.AfterFunc(holdTime, func() { close(released) })
	t.Cleanup(func() { timer.Stop() })
	return &Split{Method: method, Release: released}
}

func expectHeld(t *testing.T, c caller, method timeline.DrainMethod) {
	t.Helper()
	start := time.Now()
	record := c.call(Call{Split: newSplit(t, method, testHoldTime)})
	expect(t, record, timeline.OK, "")
	expectEqual(t, "released", record.Released, true)
	expectEqual(t, "held until the release", time.Since(start) >= testHoldTime, true)
}

func TestASplitRequestArrivesWholeAfterItsRelease(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, r.Method+" "+string(body))
	}
	overHTTP(t, echo, func(t *testing.T, s server, protocol scenarios.Protocol) {
		for _, method := range []timeline.DrainMethod{timeline.PartialHeader, timeline.PartialBody} {
			expectHeld(t, s.connect(t, classOf(protocol, scenarios.Request{Path: "/", Expect: scenarios.Expect{Contains: "GET "}})), method)
			post := scenarios.Request{Method: http.MethodPost, Path: "/", Body: []byte("order"), Expect: scenarios.Expect{Matches: "^POST order$"}}
			expectHeld(t, s.connect(t, classOf(protocol, post)), method)
		}
	})
}

func TestASplitHTTP2RequestWithholdsTheResponse(t *testing.T) {
	s := serveHTTP(t, false, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") })
	expectHeld(t, s.connect(t, classOf(scenarios.HTTP2, scenarios.Request{Path: "/"})), timeline.PartialBody)
}

func TestASplitGRPCCallIsHeld(t *testing.T) {
	expectHeld(t, serveGRPC(t, nil).connect(t, classOf(scenarios.GRPC, scenarios.Request{Path: scenarios.HealthCheck})), timeline.PartialBody)
}

func TestASplitRequestThatEndsEarlyIsNotReleased(t *testing.T) {
	for name, c := range map[string]struct {
		response, expectedServer string
		expectedOutcome          timeline.Outcome
	}{
		"early response": {"HTTP/1.1 200 OK\r\nServer: nginx/1.27\r\nContent-Length: 0\r\n\r\n", "nginx", timeline.OK},
		"close":          {"", "", timeline.Closed},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveRaw(t, func(conn *net.TCPConn) {
				_, _ = conn.Read(make([]byte, 1024))
				_, _ = io.WriteString(conn, c.response)
			})
			split := newSplit(t, timeline.PartialBody, time.Hour)
			record := s.connect(t, classOf(scenarios.HTTP1, scenarios.Request{Path: "/"})).call(Call{Split: split})
			expect(t, record, c.expectedOutcome, "")
			expectEqual(t, "released", record.Released, false)
			expectEqual(t, "unread", record.Unread, false)
			expectEqual(t, "server", split.Server, c.expectedServer)
		})
	}
}

func TestABodyWithNoLengthIsMarkedCloseDelimited(t *testing.T) {
	for response, expected := range map[string]bool{
		"HTTP/1.0 200 OK\r\n\r\nok": true, "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok": false,
	} {
		record := serveText(t, response).connect(t, classOf(scenarios.HTTP1, scenarios.Request{Path: "/"})).call(Call{})
		expect(t, record, timeline.OK, "")
		expectEqual(t, "close-delimited", record.CloseDelimited, expected)
	}
}
