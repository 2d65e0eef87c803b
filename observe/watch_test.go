package observe

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"lastcall/timeline"
)

const expired = `{"type":"ERROR","object":{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Expired","code":410}}`

// apiServer has some pods, and nothing else. Each text on lines goes to the pod watch, and an empty one ends it.
type apiServer struct {
	*Observer
	lines    chan string
	versions chan string
	away     atomic.Bool
	pods     atomic.Pointer[[]corev1.Pod]

	mu     sync.Mutex
	events []timeline.Event
}

func somePod(name, version string) corev1.Pod {
	return corev1.Pod{
		Kind: "Pod", APIVersion: "v1",
		Name: name, UID: types.UID(name), ResourceVersion: version,
		Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyAlways},
	}
}

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	ofPods, watching := strings.HasSuffix(r.URL.Path, "/pods"), r.URL.Query().Has("watch")
	switch {
	case s.away.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case !watching && ofPods:
		_ = json.NewEncoder(w).Encode(corev1.PodList{
			Kind: "PodList", APIVersion: "v1", ResourceVersion: "5", Items: *s.pods.Load(),
		})
	case strings.HasSuffix(r.URL.Path, "/events") && !watching:
		fmt.Fprint(w, `{"kind":"EventList","apiVersion":"v1","metadata":{"resourceVersion":"5"}}`)
	case !watching:
		fmt.Fprint(w, `{"kind":"EndpointSliceList","apiVersion":"discovery.k8s.io/v1","metadata":{"resourceVersion":"5"}}`)
	default:
		var lines chan string
		if ofPods {
			lines = s.lines
			s.versions <- r.URL.Query().Get("resourceVersion")
		}
		for line := "\n"; line != ""; {
			fmt.Fprintln(w, line)
			_ = http.NewResponseController(w).Flush()
			select {
			case line = <-lines:
			case <-r.Context().Done():
				return
			}
		}
	}
}

func observeServer(t *testing.T) *apiServer {
	s := &apiServer{lines: make(chan string), versions: make(chan string, 16)}
	s.pods.Store(&[]corev1.Pod{somePod("old", "1")})
	server, began := httptest.NewServer(s), time.Now()
	t.Cleanup(server.Close)
	var err error
	s.Observer, err = Start(t.Context(), Config{
		Client: kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL, QPS: -1}), Namespace: "run", Ignore: "agent",
		Workload: labels.Everything(), Service: &corev1.Service{}, Now: func() time.Duration { return time.Since(began) },
		Emit: func(r timeline.Record) {
			s.mu.Lock()
			defer s.mu.Unlock()
			if r.Event != nil {
				s.events = append(s.events, *r.Event)
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	<-s.versions
	return s
}

func (s *apiServer) recorded(kind timeline.Kind) []timeline.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.events), func(e timeline.Event) bool { return e.Kind != kind })
}

func TestAWatchThatEndsGoesOnWhereItLeftOff(t *testing.T) {
	s := observeServer(t)
	added, _ := json.Marshal(somePod("new", "7"))
	s.lines <- `{"type":"ADDED","object":` + string(added) + `}`
	s.lines <- ""
	if version := <-s.versions; version != "7" || len(s.Pods()) != 2 || len(s.recorded(timeline.Blind)) > 0 {
		t.Errorf("it went on from %q with %d pods, and lost %v", version, len(s.Pods()), s.recorded(timeline.Blind))
	}
}

func TestAWatchThatExpiresIsBlindOnlyIfItMissedSomething(t *testing.T) {
	s := observeServer(t)
	s.lines <- expired
	if <-s.versions; len(s.recorded(timeline.Blind)) > 0 {
		t.Errorf("nothing had changed, yet: %v", s.recorded(timeline.Blind))
	}
	s.pods.Store(new([]corev1.Pod))
	s.lines <- expired
	<-s.versions
	if blind := s.recorded(timeline.Blind); len(blind) != 1 || !strings.Contains(blind[0].Text, "missed a change to old") || len(s.recorded(timeline.Gone)) != 1 {
		t.Errorf("a pod went unseen, and that gave %v and %v", blind, s.recorded(timeline.Gone))
	}
}

func TestAnOutageIsSeenThoughTheWatchesStayOpen(t *testing.T) {
	s := observeServer(t)
	s.away.Store(true)
	for deadline := time.Now().Add(10 * time.Second); s.LastOutage().To-s.LastOutage().From < pulseInterval; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the outage is %v", s.LastOutage())
		}
	}
	blind, outage := s.recorded(timeline.Blind), s.LastOutage()
	if len(blind) != 1 || blind[0].At != outage.From || outage.RecoveredAt() < outage.To+leastRecovery {
		t.Errorf("%v was recorded as %v", outage, blind)
	}
}
