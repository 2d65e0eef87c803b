//go:build e2e

package e2e

import (
	"bytes"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
)

// switchboard stands between a run and the API server, and can cut its attach streams alone.
type switchboard struct {
	// flags send a run through it.
	flags []string

	mu       sync.Mutex
	attached []net.Conn
	down     bool
}

func newSwitchboard(t *testing.T) *switchboard {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	config, path := must(clientcmd.Load([]byte(kubeconfig))), filepath.Join(t.TempDir(), "config")
	cluster := config.Clusters[config.Contexts[config.CurrentContext].Cluster]
	server := strings.TrimPrefix(cluster.Server, "https://")
	cluster.Server = "https://" + listener.Addr().String()
	must(0, clientcmd.WriteToFile(*config, path))
	s := &switchboard{flags: []string{"--context", config.CurrentContext, "--kubeconfig", path, "--allow-egress"}}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.put(conn, server)
		}
	}()
	return s
}

// put tells an attach stream by its TLS greeting, which alone does not offer HTTP/2.
func (s *switchboard) put(conn net.Conn, server string) {
	defer conn.Close()
	hello := make([]byte, 16<<10)
	n, _ := conn.Read(hello)
	if !bytes.Contains(hello[:n], []byte("\x02h2\x08http/1.1")) && !s.admit(conn) {
		return
	}
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(upstream, io.MultiReader(bytes.NewReader(hello[:n]), conn))
		upstream.Close()
	}()
	_, _ = io.Copy(conn, upstream)
}

func (s *switchboard) admit(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.down {
		s.attached = append(s.attached, conn)
	}
	return !s.down
}

// cut ends the attach streams, and refuses new ones for a time.
func (s *switchboard) cut(t *testing.T, length time.Duration) {
	s.mu.Lock()
	cut := s.attached
	s.attached, s.down = nil, true
	s.mu.Unlock()
	if len(cut) == 0 {
		t.Error("there was no stream to cut")
	}
	for _, conn := range cut {
		conn.Close()
	}
	time.Sleep(length)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = false
}

func TestACutLinkLosesNoRecord(t *testing.T) {
	app, checkCounts := loggingApp(t)
	board := newSwitchboard(t)
	run := runMeddling(t, func(u underway) {
		u.awaitDeletion()
		board.cut(t, time.Second)
	}, append(board.flags, "-f", app)...)
	if run.Verdict != "pass" {
		t.Errorf("got %s:\n%s", run.Outcome, run.Output)
	}
	checkCounts(run)
}
