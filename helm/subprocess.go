package helm

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime/metrics"
	"time"

	"lastcall/manifest"
	"lastcall/scenarios"
)

// Go's templates can be neither cancelled nor limited in memory, so a chart is rendered by a
// subprocess of this binary, which exits when it exceeds a limit.
const (
	rendererVariable = "LASTCALL_HELM_RENDERER"

	maxRenderHeapBytes = 512 << 20
	heapPollInterval   = 5 * time.Millisecond

	exitRenderTimeout, exitRenderMemory = 10, 11
)

// renderTimeout is a variable so that tests can shorten it.
var renderTimeout = 20 * time.Second

type renderRequest struct {
	Chart     Chart
	Earlier   []scenarios.Chart
	IsUpgrade bool
	Timeout   time.Duration
}

type renderResponse struct {
	Texts []manifest.Text
	Error string
}

// init makes every binary that imports this package, a test's included, able to be the subprocess.
func init() {
	if os.Getenv(rendererVariable) == "" {
		return
	}
	if err := serveRenderRequest(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

func serveRenderRequest() error {
	var request renderRequest
	if err := gob.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	time.AfterFunc(request.Timeout, func() { os.Exit(exitRenderTimeout) })
	go enforceHeapLimit()
	request.Chart.earlier = request.Earlier
	texts, err := request.Chart.renderInProcess(request.IsUpgrade)
	response := renderResponse{Texts: texts}
	if err != nil {
		response.Error = err.Error()
	}
	return gob.NewEncoder(os.Stdout).Encode(response)
}

func enforceHeapLimit() {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(heapPollInterval) {
		if metrics.Read(samples); samples[0].Value.Uint64() > maxRenderHeapBytes {
			os.Exit(exitRenderMemory)
		}
	}
}

// Render returns the chart's objects, including its hooks and the definitions in crds/. It returns
// an error if rendering exceeds renderTimeout or maxRenderHeapBytes.
func (c Chart) Render(upgrade bool) ([]manifest.Text, error) {
	var request, stderr bytes.Buffer
	binary, err := os.Executable()
	if err == nil {
		err = gob.NewEncoder(&request).Encode(renderRequest{c, c.earlier, upgrade, renderTimeout})
	}
	if err != nil {
		return nil, fmt.Errorf("rendering the chart %s: %w", c.Path, err)
	}
	command := exec.Command(binary)
	command.Env, command.Stdin, command.Stderr = append(os.Environ(), rendererVariable+"=1"), &request, &stderr
	output, err := command.Output()
	var response renderResponse
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(output)).Decode(&response)
	}
	switch status := command.ProcessState.ExitCode(); {
	case status == exitRenderTimeout:
		return nil, fmt.Errorf("the chart %s did not render within %s: check its templates for an unbounded loop", c.Path, renderTimeout)
	case status == exitRenderMemory || bytes.Contains(stderr.Bytes(), []byte("out of memory")):
		return nil, fmt.Errorf("the chart %s exceeds the memory limit for rendering, %d MiB: check its templates for an unbounded loop", c.Path, maxRenderHeapBytes>>20)
	case err != nil:
		return nil, fmt.Errorf("rendering the chart %s: %w", c.Path, err)
	case response.Error != "":
		return nil, errors.New(response.Error)
	}
	return response.Texts, nil
}
