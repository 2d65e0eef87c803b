//go:build e2e

package e2e

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"lastcall/fixtures"
)

// running is a lastcall to which a test does something as it runs.
type running struct {
	*fixtures.Process
	t   *testing.T
	out string
}

func launch(t *testing.T, on fixtures.Cluster, command string, args ...string) running {
	out := t.TempDir()
	return follow(t, must(on.Start(t.Context(), command, out, args...)), out)
}

func follow(t *testing.T, process *fixtures.Process, out string) running {
	t.Cleanup(func() { t.Logf("status %d:\n%s", process.Status(), process.Printed()) })
	return running{process, t, out}
}

func onePod(t *testing.T, name string, replacements ...string) string {
	return manifest(t, name, append(replacements, "replicas: 3", "replicas: 1")...)
}

// suiteOf writes a scenario of each name, all for the same manifest.
func suiteOf(t *testing.T, manifest string, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name+".yaml"), []byte("manifests: ["+manifest+"]"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, 3*time.Minute, true, func(context.Context) (bool, error) { return holds(), nil })
	if err != nil {
		t.Fatalf("waiting for %s: %v", what, err)
	}
}

func (r running) await(text string) running {
	r.t.Helper()
	if err := r.Await(text); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r running) namespace() string {
	return namespaceSaid.FindStringSubmatch(r.await("in the namespace").Printed())[1]
}

// signal sends SIGINT as a terminal does, and any other as kill does.
func (r running) signal(signal syscall.Signal) {
	r.t.Helper()
	send := func() error { return r.Process.Process.Signal(signal) }
	if signal == syscall.SIGINT {
		send = r.CtrlC
	}
	if err := send(); err != nil {
		r.t.Fatal(err)
	}
}

// stop sends a signal, and gives all that it printed.
func (r running) stop(signal syscall.Signal) string {
	r.t.Helper()
	r.signal(signal)
	r.Status()
	return r.Printed()
}

// interrupt checks that it then ends as inconclusive, with some reports written in time.
func (r running) interrupt(signal syscall.Signal, reports ...string) {
	r.t.Helper()
	r.signal(signal)
	sent := time.Now()
	r.ends(3, "interrupted")
	for _, name := range reports {
		if took := must(os.Stat(filepath.Join(r.out, name))).ModTime().Sub(sent); took > 5*time.Second {
			r.t.Errorf("%s was written after %s", name, took)
		} else {
			r.t.Logf("%s was written after %s", name, took)
		}
	}
}

func (r running) ends(status int, saying string) {
	r.t.Helper()
	// The terminal's lines are wrapped.
	if r.Status() != status || !strings.Contains(strings.Join(strings.Fields(r.Printed()), " "), saying) {
		r.t.Errorf("got status %d, want %d and %q", r.Status(), status, saying)
	}
}

func (r running) checkNothingLeft() {
	r.t.Helper()
	for _, said := range namespaceSaid.FindAllString(r.Printed(), -1) {
		checkNothingLeft(r.t, said)
	}
}
