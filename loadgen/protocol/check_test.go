package protocol

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"lastcall/scenarios"
	"lastcall/timeline"
)

func serveStatus(t *testing.T) server {
	return serveHTTP(t, false, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
		fmt.Fprint(w, `{"word": "secret"}`)
	})
}

func TestChecks(t *testing.T) {
	s := serveStatus(t)
	for name, test := range map[string]struct {
		request scenarios.Request
		want    timeline.Outcome
	}{
		"redirect":        {scenarios.Request{Path: "/302"}, timeline.OK},
		"not found":       {scenarios.Request{Path: "/404"}, timeline.BadStatus},
		"listed status":   {scenarios.Request{Path: "/404", Expect: scenarios.Expect{Status: []int{404}}}, timeline.OK},
		"unlisted status": {scenarios.Request{Path: "/200", Expect: scenarios.Expect{Status: []int{201}}}, timeline.BadStatus},
		"missing text":    {scenarios.Request{Path: "/200", Expect: scenarios.Expect{Contains: "secrets"}}, timeline.BadContent},
		"match":           {scenarios.Request{Path: "/200", Expect: scenarios.Expect{Matches: `"s\w+"`}}, timeline.OK},
		"no match":        {scenarios.Request{Path: "/200", Expect: scenarios.Expect{Matches: `^secret`}}, timeline.BadContent},
		"missing capture": {scenarios.Request{Path: "/200", Captures: []scenarios.Capture{{Name: "id", JSON: "word.id"}}}, timeline.BadContent},
	} {
		t.Run(name, func(t *testing.T) {
			c := s.connect(t, classOf(scenarios.HTTP1, test.request))
			expect(t, c.call(Call{}), test.want, "")
			expectEqual(t, "usable", c.Usable(), true)
		})
	}
}

func TestAsAtRest(t *testing.T) {
	c := serveStatus(t).connect(t, classOf(scenarios.HTTP1, scenarios.Request{Path: "/{{status}}", Expect: scenarios.Expect{AsAtRest: true}}))
	get := func(status string) timeline.Request { return c.call(Call{Values: map[string]string{"status": status}}) }
	expect(t, get("404"), timeline.OK, "")
	expect(t, get("503"), timeline.BadStatus, "HTTP 503")
	expect(t, get("200"), timeline.OK, "")
}

func TestNewRefusesABadClass(t *testing.T) {
	for name, class := range map[string]scenarios.Class{
		"protocol": classOf("smtp", scenarios.Request{}),
		"no chain": classOf(scenarios.HTTP1),
		"header":   classOf(scenarios.HTTP1, scenarios.Request{Headers: map[string]string{"A": "b\r\nC: d"}}),
		"pattern":  classOf(scenarios.HTTP1, scenarios.Request{Expect: scenarios.Expect{Matches: "("}}),
		"capture":  classOf(scenarios.HTTP1, scenarios.Request{Captures: []scenarios.Capture{{Name: "a", Regex: "("}}}),
	} {
		if _, err := New(class, Target{}); !errors.Is(err, ErrConfig) {
			t.Errorf("%s: got %v, want ErrConfig", name, err)
		}
	}
}

func TestPools(t *testing.T) {
	for _, test := range []struct {
		class scenarios.Class
		want  string
	}{
		{classOf(scenarios.HTTP1, scenarios.Request{}), "http/1.1"},
		{classOf(scenarios.HTTP1, scenarios.Request{Headers: map[string]string{"host": "shop:443"}}), "http/1.1 shop"},
		{classOf(scenarios.HTTP2, scenarios.Request{}), "h2"},
		{classOf(scenarios.GRPC, scenarios.Request{}), "h2"},
		{streamOf(scenarios.GRPC, scenarios.Request{}), ""},
		{classOf(scenarios.SSE, scenarios.Request{}), ""},
		{classOf(scenarios.WebSocket, scenarios.Request{}), ""},
	} {
		client, err := New(test.class, Target{Host: "app", TLS: true})
		expectEqual(t, "error", err, nil)
		expectEqual(t, "the pool of "+string(test.class.Protocol), client.Pool(), test.want)
	}
}
