package registry

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"lastcall/scenarios"
)

// TestMain fixes the seed. Pass -rapid.seed=0 for a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

func serve(t *testing.T, spec scenarios.Registry, handler http.HandlerFunc) scenarios.Registry {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	spec.URL, spec.Service = server.URL, "orders"
	return spec
}

func open(spec scenarios.Registry) reader { return kinds[spec.Kind](newAPI(spec)) }

func expect(t *testing.T, read reader, want ...Instance) {
	t.Helper()
	if got, err := read(t.Context()); err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}

const nacosHosts = `[{"ip":"10.0.0.1","port":80,"weight":1.0,"healthy":true,"enabled":true},
	{"ip":"10.0.0.2","port":80,"weight":1.0,"healthy":false,"enabled":true},
	{"ip":"10.0.0.3","port":80,"weight":1.0,"healthy":true,"enabled":false},
	{"ip":"10.0.0.4","port":80,"weight":0.0,"healthy":true,"enabled":true}]`

func TestNacosFindsItsVersionAndRenewsItsToken(t *testing.T) {
	for _, version := range [][3]string{
		{"/v1/auth/login", "/v1/ns/instance/list", `{"hosts":` + nacosHosts + "}"},
		{"/v3/auth/user/login", "/v3/client/ns/instance/list", `{"code":0,"message":"success","data":` + nacosHosts + "}"},
	} {
		var token atomic.Int32
		spec := scenarios.Registry{Kind: scenarios.Nacos, Namespace: "shop", Group: "EU", Username: "me", Password: "a&b c"}
		read := open(serve(t, spec, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == version[0] && r.PostFormValue("username") == "me" && r.PostFormValue("password") == "a&b c":
				fmt.Fprintf(w, `{"accessToken":"t%d"}`, token.Load())
			case r.URL.Path != version[1] || r.URL.RawQuery != "groupName=EU&namespaceId=shop&serviceName=orders":
				w.WriteHeader(http.StatusGone)
			case r.Header.Get("Authorization") != fmt.Sprint("Bearer t", token.Load()):
				w.WriteHeader(http.StatusForbidden)
			default:
				fmt.Fprint(w, version[2])
			}
		}))
		for range 2 {
			expect(t, read, Instance{Host: "10.0.0.1", Port: 80})
			token.Add(1)
		}
	}
}

func TestConsulWaitsOnTheLastIndex(t *testing.T) {
	indexes, asked := []string{"9", "3", "3"}, make(chan string, 3)
	read := open(serve(t, scenarios.Registry{Kind: scenarios.Consul, Token: "hunter2"}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Consul-Index", indexes[len(asked)])
		asked <- r.FormValue("index") + r.Header.Get("X-Consul-Token")
		fmt.Fprint(w, `[{"Node":{"Address":"10.0.0.1"},"Service":{"Address":"","Port":80}}]`)
	}))
	for range indexes {
		expect(t, read, Instance{Host: "10.0.0.1", Port: 80})
	}
	if got := []string{<-asked, <-asked, <-asked}; !slices.Equal(got, []string{"0hunter2", "9hunter2", "3hunter2"}) {
		t.Errorf("it asked with %q", got)
	}
}

func TestEurekaSeesPastItsCache(t *testing.T) {
	var state atomic.Value
	up := time.Now().Add(-20 * time.Second).UnixMilli()
	instance := func(status any) string {
		return fmt.Sprintf(`{"instanceId":"a:1","ipAddr":"10.0.0.1","status":%q,"port":{"$":80},"leaseInfo":{"serviceUpTimestamp":%d}}`, status, up)
	}
	read := open(serve(t, scenarios.Registry{Kind: scenarios.Eureka}, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/apps/orders":
			fmt.Fprintf(w, `{"application":{"instance":[%s]}}`, instance("UP"))
		case r.URL.Path == "/apps/orders/a:1" && state.Load() != "gone":
			fmt.Fprintf(w, `{"instance":%s}`, instance(state.Load()))
		default:
			http.NotFound(w, r)
		}
	}))
	state.Store("UP")
	if got, err := read(t.Context()); err != nil || len(got) != 1 || got[0].Age < 20*time.Second || got[0].Age > time.Minute {
		t.Fatalf("got %v, %v", got, err)
	}
	state.Store("OUT_OF_SERVICE")
	expect(t, read)
	state.Store("UP")
	expect(t, read, Instance{Host: "10.0.0.1", Port: 80})
	state.Store("gone")
	expect(t, read)
}

func TestAStrangeAnswerIsAnErrorThatDoesNotQuoteIt(t *testing.T) {
	var answer atomic.Value
	var reads []reader
	for kind := range kinds {
		reads = append(reads, open(serve(t, scenarios.Registry{Kind: kind}, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, answer.Load())
		})))
	}
	pieces := rapid.SampledFrom([]string{"", "{", "}", "[", "]", "null", `"hunter2"`, `"code":`, `"data":`, `"hosts":"x"`, "<html>", "1", ","})
	rapid.Check(t, func(rt *rapid.T) {
		answer.Store(strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(rt, "answer"), ""))
		for _, read := range reads {
			if got, err := read(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
				rt.Fatalf("got %v, %v", got, err)
			}
		}
	})
}

func TestFollowBoundsAChangeAndTellsOfAnOutage(t *testing.T) {
	var answer atomic.Value
	answer.Store(`{"hosts":` + nacosHosts + "}")
	spec := serve(t, scenarios.Registry{Kind: scenarios.Nacos}, func(w http.ResponseWriter, _ *http.Request) {
		if text := answer.Load(); text != "" {
			fmt.Fprint(w, text)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	began, told := time.Now(), make(chan Listing, 100)
	go Follow(ctx, spec, func() time.Duration { return time.Since(began) }, func(l Listing) { told <- l })
	await := func(wanted func(Listing) bool) Listing {
		for {
			select {
			case l := <-told:
				if wanted(l) {
					return l
				}
			case <-time.After(time.Minute):
				t.Fatal("it was not told")
			}
		}
	}
	empty := func(l Listing) bool { return l.Problem == "" && len(l.Instances) == 0 }

	await(func(l Listing) bool { return len(l.Instances) == 1 })
	before := time.Since(began)
	answer.Store(`{"hosts":[]}`)
	after := time.Since(began)
	if l := await(empty); l.At < before || l.At-l.Within > after {
		t.Errorf("a change at %s is put at %+v", before, l)
	}
	answer.Store("")
	await(func(l Listing) bool { return strings.Contains(l.Problem, "503") })
	answer.Store(`{"hosts":[]}`)
	if l := await(empty); l.Within < Patience {
		t.Errorf("the outage is not in the bound: %+v", l)
	}
}
