package protocol

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// overHTTP runs a test for what HTTP/1.1 and HTTP/2 share, without TLS and with it.
func overHTTP(t *testing.T, handler http.HandlerFunc, test func(*testing.T, server, scenarios.Protocol)) {
	for _, protocol := range []scenarios.Protocol{scenarios.HTTP1, scenarios.HTTP2} {
		t.Run(string(protocol), func(t *testing.T) {
			overBoth(t, func(t *testing.T, tls bool) { test(t, serveHTTP(t, tls, handler), protocol) })
		})
	}
}

func TestCallsShareAConnection(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusEarlyHints)
		w.Header().Set("Large", strings.Repeat("h", 40000))
		fmt.Fprintf(w, "%s %s %s %d %s", r.Method, r.Host, r.URL, len(r.Header.Get("Large")), body)
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		const answer = "POST app /a%20b?c=d 40000 order"
		c := s.connect(t, classOf(protocol, scenarios.Request{
			Method: http.MethodPost, Path: "/a b?c=d", Body: []byte("order"),
			Headers: map[string]string{"large": strings.Repeat("h", 40000), "Connection": "keep-alive"},
			Expect:  scenarios.Expect{Contains: answer},
		}))
		for range 3 {
			expectEqual(t, "usable", c.Usable(), true)
			expectEqual(t, "record", c.call(Call{}), timeline.Request{Outcome: timeline.OK, Status: 200, Bytes: int64(len(answer)), Answered: true})
		}
		expect(t, c.call(Call{Last: true}), timeline.OK, "")
		expectEqual(t, "usable after the last call", c.Usable(), false)
	})
}

func TestHeadHasNoBody(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") },
		func(t *testing.T, s server, protocol scenarios.Protocol) {
			c := s.connect(t, classOf(protocol, scenarios.Request{Method: http.MethodHead}))
			expect(t, c.call(Call{}), timeline.OK, "")
			expectEqual(t, "usable", c.Usable(), true)
		})
}

func TestAnnouncedClose(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close")
		_ = http.NewResponseController(w).Flush()
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		c := s.connect(t, classOf(protocol, scenarios.Request{}))
		got := c.call(Call{})
		expect(t, got, timeline.OK, "")
		expectEqual(t, "LastOnConn", got.LastOnConn, true)
		expectEqual(t, "usable", c.Usable(), false)
	})
}

func TestTransfers(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		for size, rate := range map[int]int64{6 << 20: 0, 200000: 4 << 20, 100: 5000} {
			c := s.connect(t, classOf(protocol, scenarios.Request{
				Method: http.MethodPut, Body: bytes.Repeat([]byte("x"), size), UploadRate: rate, DownloadRate: rate,
			}))
			for range 2 {
				expectEqual(t, "record", c.call(Call{}), timeline.Request{Outcome: timeline.OK, Status: 200, Bytes: int64(size), Answered: true})
				expectEqual(t, "usable", c.Usable(), true)
			}
		}
	})
}

func TestSlowTransfersOutlastADeadline(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = w.Write(make([]byte, 1000))
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		for _, request := range []scenarios.Request{{Method: http.MethodPut, Body: make([]byte, 1000), UploadRate: 1}, {DownloadRate: 1}} {
			c := s.connect(t, classOf(protocol, request))
			expect(t, c.call(soon()), timeline.Timeout, "")
		}
	})
}

func TestAnswerBeforeTheUploadEnds(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close")
		w.WriteHeader(http.StatusRequestEntityTooLarge)
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		c := s.connect(t, classOf(protocol, scenarios.Request{Method: http.MethodPut, Body: make([]byte, 1<<20), UploadRate: 100}))
		expect(t, c.call(Call{}), timeline.BadStatus, "HTTP 413")
		expectEqual(t, "usable", c.Usable(), false)
	})
}

func TestClosingTheConnectionAbandonsACall(t *testing.T) {
	arrived := make(chan struct{})
	overHTTP(t, func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		c := s.connect(t, classOf(protocol, scenarios.Request{}))
		go func() {
			<-arrived
			c.conn.Close()
		}()
		expect(t, c.call(Call{}), timeline.Abandoned, "")
		expectEqual(t, "usable", c.Usable(), false)
	})
}

func TestACutRequestIsNotResent(t *testing.T) {
	var cuts atomic.Int64
	overHTTP(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/cut" {
			cuts.Add(1)
			panic(http.ErrAbortHandler)
		}
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		cuts.Store(0)
		c := s.connect(t, classOf(protocol, scenarios.Request{}, scenarios.Request{Path: "/cut"}))
		expect(t, c.call(Call{}), timeline.OK, "")
		got := c.call(Call{Link: 1})
		expect(t, got, map[scenarios.Protocol]timeline.Outcome{scenarios.HTTP1: timeline.Closed, scenarios.HTTP2: timeline.Reset}[protocol], "")
		expectEqual(t, "Unread", got.Unread, false)
		expectEqual(t, "requests seen", cuts.Load(), 1)
	})
}

func TestCapturesFillTheNextLink(t *testing.T) {
	overHTTP(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/first" {
			w.Header().Set("Location", "http://elsewhere.invalid/second?a=1")
			fmt.Fprint(w, `{"items": [{"id": 9007199254740993, "name": "say \"hi\""}], "asset": "app-12.js"}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s %s", r.Host, r.URL, r.Header.Get("Asset"), body)
	}, func(t *testing.T, s server, protocol scenarios.Protocol) {
		c := s.connect(t, classOf(protocol,
			scenarios.Request{Path: "/first", Captures: []scenarios.Capture{
				{Name: "next", Header: "location"}, {Name: "id", JSON: "items.0.id"},
				{Name: "name", JSON: "items.0.name"}, {Name: "asset", Regex: `app-(\d+)`},
			}},
			scenarios.Request{
				Method: http.MethodPost, Path: "{{next}}", Headers: map[string]string{"Asset": "{{asset}}"},
				Body: []byte(`{"id":{{id}},"name":"{{ name }}"}`), Captures: []scenarios.Capture{{Name: "all", Regex: ".*"}},
			}))
		expectEqual(t, "Templated", c.client.Templated(), true)
		values := map[string]string{}
		expect(t, c.call(Call{Values: values}), timeline.OK, "")
		expect(t, c.call(Call{Link: 1, Values: values}), timeline.OK, "")
		expectEqual(t, "the second request", values["all"], `app /second?a=1 12 {"id":9007199254740993,"name":"say \"hi\""}`)
	})
}
