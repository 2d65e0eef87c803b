package protocol

import (
	"bytes"
	"io"

	"lastcall/scenarios"
	"lastcall/timeline"
)

const eventStream = "text/event-stream"

var sseHeaders = map[string]string{"Accept": eventStream, "Cache-Control": "no-cache"}

// follow reads an HTTP/1.1 answer as a stream, once its head has come.
func (a *http1Answer) follow(client *Client, call Call, body *download, record *timeline.Request) error {
	l := client.links[call.Link]
	if !l.check.accepts(record.Status) {
		return badStatus(record.Status)
	}
	hasBody := a.hasBody(l.method)
	if hasBody && client.class.Protocol == scenarios.SSE && !bytes.HasPrefix(bytes.ToLower(a.header.ContentType()), []byte(eventStream)) {
		return &failure{timeline.Garbled, "the answer is not an event stream"}
	}
	record.LastOnConn = false
	err := openStream{wire: a.wire, body: body, read: func() error {
		if hasBody {
			if err := a.readBody(body); err != nil {
				return err
			}
		}
		if a.endedByClose {
			return io.EOF // a process that dies sends the same FIN
		}
		return errEnded
	}}.hold(call.Hold, record)
	if err != nil {
		return err
	}
	return l.check.streamed(&a.header, body.kept, call, record)
}
