package scenarios

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// chainReader reads the requests of one class, in order.
type chainReader struct {
	*reader
	class *Class
	// known holds the placeholders that the next request may use.
	known map[string]bool
}

func (r *chainReader) link(f fields) {
	protocol := r.class.Protocol
	request := Request{
		Method:       parsed(r.reader, f["method"], parseMethod),
		Path:         r.requestPath(f["path"]),
		Headers:      r.headers(f["headers"]),
		Body:         r.body(f),
		UploadRate:   r.byteRate(f["uploadRate"]),
		DownloadRate: r.byteRate(f["downloadRate"]),
		Expect:       r.expect(f["expect"]),
		Captures:     r.captures(f["capture"]),
	}
	if protocol == GRPC || protocol == WebSocket {
		r.refuse(f, "does not apply to "+string(protocol), "method", "uploadRate", "downloadRate")
	}
	if protocol == GRPC {
		r.refuse(f, "does not apply to grpc, whose body is JSON", "bodySize")
	}
	if !f["body"].given() && !f["bodyFile"].given() && !f["bodySize"].given() {
		r.refuse(f, "needs a body, bodyFile or bodySize", "uploadRate")
	}
	r.class.Chain = append(r.class.Chain, request.withDefaults(protocol))
}

func (q Request) withDefaults(protocol Protocol) Request {
	method, path := http.MethodGet, "/"
	if protocol == GRPC {
		method, path = http.MethodPost, HealthCheck
	} else if len(q.Body) > 0 && protocol != WebSocket {
		method = http.MethodPost
	}
	q.Method, q.Path = cmp.Or(q.Method, method), cmp.Or(q.Path, path)
	return q
}

func (r *chainReader) requestPath(v value) string {
	if !r.scalar(v) {
		return ""
	}
	path := strings.TrimSpace(r.template(v))
	if _, err := ParseDuration(path); err == nil {
		r.check(v, errMisplacedDuration)
	} else {
		r.check(v, checkPath(path, r.class.Protocol))
	}
	return path
}

func (r *chainReader) headers(v value) map[string]string {
	entries := r.entries(v)
	if len(entries) == 0 {
		return nil
	}
	headers, lines := map[string]string{}, map[string]int{}
	for _, e := range entries {
		name := e.name.Value
		// What is not a name, or has no value, may be a piece of a value, and so is not shown.
		if !httpguts.ValidHeaderFieldName(name) || e.value.null() {
			r.fail(e.name, "expected Name: value, with no space in the name: inside { }, quote a value that has a comma")
			continue
		}
		canonical := http.CanonicalHeaderKey(name)
		if line, repeated := lines[canonical]; repeated {
			r.fail(e.name, "%s is already set on line %d", name, line)
		}
		lines[canonical] = e.name.Line
		if canonical == "Content-Length" || canonical == "Transfer-Encoding" {
			r.fail(e.name, "lastcall sets %s itself: remove it", name)
		}
		headers[name] = strings.TrimSpace(r.template(e.value))
		if !httpguts.ValidHeaderFieldValue(headers[name]) {
			r.fail(e.value, "a header's value cannot hold a line break or a control character")
		}
	}
	return headers
}

func (r *chainReader) body(f fields) (body []byte) {
	var v value
	switch {
	case f["body"].given():
		r.refuse(f, "give only one of body, bodyFile and bodySize", "bodyFile", "bodySize")
		v = f["body"]
		body = []byte(r.template(v))
		r.check(v, r.reserve(int64(len(body))))
	case f["bodyFile"].given():
		r.refuse(f, "give only one of body, bodyFile and bodySize", "bodySize")
		v = f["bodyFile"]
		body = r.contents(v)
		r.checkPlaceholders(v, string(body))
	default:
		if size := parsed(r.reader, f["bodySize"], parseSize); size > 0 && r.check(f["bodySize"], r.reserve(size)) {
			return bytes.Repeat([]byte("x"), int(size))
		}
	}
	if r.class.Protocol == GRPC && len(body) > 0 && !json.Valid(Placeholder.ReplaceAll(body, []byte("0"))) {
		r.fail(v, "a gRPC body must be the message as JSON")
	}
	return body
}

// contents reads the file that v names.
func (r *reader) contents(v value) []byte {
	path := r.path(v)
	if path == "" {
		return nil
	}
	data, err := r.payloadFile(path)
	r.check(v, err)
	return data
}

func (r *reader) payloadFile(path string) ([]byte, error) {
	// Each of a thousand targets may name the one file that is too large.
	if info, err := os.Stat(path); err == nil && info.Size() > maxPayload-r.payload {
		return nil, errTooMuchPayload
	}
	data, err := readUpTo(path, maxPayload-r.payload+1)
	if err = cmp.Or(err, r.reserve(int64(len(data)))); err != nil {
		return nil, err
	}
	return data, nil
}

var errTooMuchPayload = fmt.Errorf("a scenario's bodies, targets and descriptors may be %d MiB together: for a long upload, lower uploadRate", maxPayload>>20)

// reserve counts size against maxPayload.
func (r *reader) reserve(size int64) error {
	if r.payload+size > maxPayload {
		return errTooMuchPayload
	}
	r.payload += size
	return nil
}
