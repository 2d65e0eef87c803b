package diagnose

import "fmt"

var streamCut = &cause{"stream-cut", direct, describeStreamCut}

func describeStreamCut(_ *judge, g *group) (evidence, fix string) {
	_, c := g.example()
	return fmt.Sprintf("Open streams ended with no orderly close, up to %s after %s, and container %q %s.",
			seconds(g.lastCut()), c.signalName, c.Name, c.exitWords()),
		fmt.Sprintf("On %s, end each stream so that its client reconnects: close frame 1001 for WebSocket, "+
			"the final chunk for SSE, a status such as UNAVAILABLE for gRPC. GOAWAY alone does not end an open stream.", c.signalName)
}
