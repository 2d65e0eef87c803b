//go:build e2e && faults

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// unruly serves well, but on some paths, and there only once restarted unless the query says always.
const unruly = `
const block = Buffer.alloc(1 << 16), ways = {
  "/never": () => {},
  "/endless": (request, response) => { const more = setInterval(() => response.write(block), 20); response.on("close", () => clearInterval(more)) },
  "/endless-header": ({socket}) => { socket.write("HTTP/1.1 200 OK\r\nA: "); socket.write("a".repeat(1 << 21)) },
  "/malformed": ({socket}) => socket.end("HTTP/1.1 two hundred\r\nContent-Length: -1\r\n\x00\x1b[2J\r\n\r\n"),
};
require("http").createServer((request, response) => {
  const [path, query] = request.url.split("?");
  ways[path] && (process.env.RESTARTED_AT || query == "always") ? ways[path](request, response) : response.end("ok");
}).listen(8080);
process.on("SIGTERM", () => process.exit(0));`

// flooding logs 5 MB a second, with a job's lines among them, and goes on for a while after its signal.
const flooding = `
const lines = ("x".repeat(999) + "\n").repeat(250);
setInterval(() => process.stdout.write("job started\n" + lines + "job finished\n"), 50);
let stopping = false;
require("http").createServer((request, response) => { if (stopping) response.setHeader("Connection", "close"); response.end("ok") }).listen(8080);
process.on("SIGTERM", () => { stopping = true; setTimeout(() => process.exit(0), 2000) });`

func runScript(t *testing.T, script, scenario string) running {
	dir := filepath.Dir(manifest(t, "node-healthy", `"node.js","drain"`, `"-e",`+string(must(json.Marshal(script))), "replicas: 2", "replicas: 1"))
	path := filepath.Join(dir, "scenario.yaml")
	if err := os.WriteFile(path, []byte("{manifests: app.yaml, "+scenario+"}"), 0o644); err != nil {
		t.Fatal(err)
	}
	return launch(t, shared, "run", path)
}

func (r running) checkBounded() {
	r.t.Helper()
	r.Status()
	memory, cpu := r.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10, r.ProcessState.UserTime()+r.ProcessState.SystemTime()
	size := must(os.Stat(filepath.Join(r.out, "recording.lastcall"))).Size() >> 10
	if r.t.Logf("it took %d MiB and %s of CPU, and recorded %d KiB", memory, cpu, size); memory > 250 || cpu > 10*time.Second || size > 1024 {
		r.t.Error("that is too much")
	}
	r.checkNothingLeft()
}

func TestFaultsUnrulyServers(t *testing.T) {
	for _, c := range []struct {
		name, path string
		status     int
		says       string
	}{
		{"never answers at rest", "/never?always", 3, "keeps failing (timeout"},
		{"answers without end at rest", "/endless?always", 3, "keeps failing (timeout"},
		{"sends a header without end at rest", "/endless-header?always", 3, "failed before any disruption"},
		{"is malformed at rest", "/malformed?always", 3, "failed before any disruption"},
		{"new pods never answer", "/never", 1, "bad-release"},
		{"new pods answer without end", "/endless", 1, "bad-release"},
		{"new pods are malformed", "/malformed", 1, "bad-release"},
	} {
		t.Run(c.name, func(t *testing.T) {
			run := runScript(t, unruly, `timeouts: {deploy: 1m}, requests: [{name: short, path: "`+c.path+`", rate: 10, timeout: 1s}]`)
			run.ends(c.status, c.says)
			run.checkBounded()
		})
	}
}

func TestFaultsAFloodedLogChangesNoVerdict(t *testing.T) {
	run := runScript(t, flooding, "steps: restart")
	run.ends(0, "PASS")
	run.checkBounded()
	if !strings.Contains(read(run.out, "events.csv"), "job finished") {
		t.Error("no last lines were kept")
	}
}

func TestFaultsWorkInAFloodedLogProvesNothing(t *testing.T) {
	run := runScript(t, flooding, "work: {started: job started, finished: job finished}")
	run.ends(3, "lines may have been missed")
	run.checkBounded()
}
