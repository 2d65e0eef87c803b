package cluster

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// restarting is a server that echoes, once it has dropped some connections and refused some requests.
type restarting struct {
	net.Listener
	dropped, cut, refused, served atomic.Int32
}

func (s *restarting) Accept() (net.Conn, error) {
	for {
		conn, err := s.Listener.Accept()
		if err != nil || s.dropped.Add(-1) < 0 {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (s *restarting) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", "close")
	if s.refused.Add(-1) >= 0 {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	if s.served.Add(1); s.cut.Add(-1) >= 0 {
		panic(http.ErrAbortHandler)
	}
	_, _ = io.Copy(w, r.Body)
}

func TestWhatIsResent(t *testing.T) {
	for name, c := range map[string]struct {
		method                        string
		neverAnswered                 bool
		dropped, cut, refused, served int32
		want                          string
	}{
		"a write that never arrived":       {method: "POST", dropped: 2, served: 1, want: "200 OK body"},
		"a write refused while it starts":  {method: "POST", dropped: 1, refused: 1, served: 1, want: "200 OK body"},
		"a write that may have been done":  {method: "POST", cut: 1, served: 1, want: "error"},
		"a read that was cut":              {method: "GET", cut: 1, served: 2, want: "200 OK body"},
		"a refusal with no restart":        {method: "GET", refused: 1, want: "403 Forbidden "},
		"a server that stays away":         {method: "GET", dropped: 1000, want: "error"},
		"a server that has never answered": {method: "GET", neverAnswered: true, dropped: 1, want: "error"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &restarting{}
			s.dropped.Store(c.dropped)
			s.cut.Store(c.cut)
			s.refused.Store(c.refused)
			server := httptest.NewUnstartedServer(s)
			s.Listener, server.Listener = server.Listener, s
			server.StartTLS()
			defer server.Close()
			p := &patience{limit: 2 * time.Second}
			if !c.neverAnswered {
				p.answeredAt = time.Now()
			}
			request, _ := http.NewRequestWithContext(t.Context(), c.method, server.URL, strings.NewReader("body"))
			got := "error"
			if response, err := p.wrap(server.Client().Transport).RoundTrip(request); err == nil {
				body, _ := io.ReadAll(response.Body)
				got = response.Status + " " + string(body)
				_ = response.Body.Close()
			}
			if got != c.want || s.served.Load() != c.served {
				t.Errorf("got %q, served %d times", got, s.served.Load())
			}
		})
	}
}
