package protocol

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"lastcall/scenarios"
)

// link is one request of a chain, compiled.
type link struct {
	method       string
	host         template
	path         template
	headers      []header
	body         template
	uploadRate   int64
	downloadRate int64
	check        *check
	tls          *tls.Config
	grpc         bool

	// asksToClose says that the user's own headers end the connection.
	asksToClose bool
	// keptHTTP1 and lastHTTP1 are the serialized request, where it never varies.
	keptHTTP1, lastHTTP1 http1Request
	// fixedHTTP2 is the same for the head of an HTTP/2 request.
	fixedHTTP2 fields
}

type header struct {
	name  string
	value template
}

func newLink(request scenarios.Request, protocol scenarios.Protocol, defaults map[string]string, host string) (*link, error) {
	headers := map[string]string{"Host": host, "User-Agent": "lastcall"}
	if body := bytes.TrimSpace(request.Body); protocol != scenarios.WebSocket && startsLikeJSON(body) {
		headers["Content-Type"] = "application/json"
	}
	maps.Copy(headers, defaults)
	for name, value := range request.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("header %q holds a character that HTTP does not allow", name)
		}
		headers[http.CanonicalHeaderKey(name)] = value
	}
	l := &link{
		method:       cmp.Or(request.Method, http.MethodGet),
		host:         newTemplate(headers["Host"], escapeHeader),
		path:         newTemplate(request.Path, nil),
		body:         newBodyTemplate(request.Body, headers["Content-Type"]),
		uploadRate:   request.UploadRate,
		downloadRate: request.DownloadRate,
		asksToClose:  httpguts.HeaderValuesContainsToken([]string{headers["Connection"]}, "close"),
	}
	if protocol == scenarios.GRPC {
		l.grpc, l.method, l.path = true, http.MethodPost, newTemplate(cmp.Or(request.Path, scenarios.HealthCheck), nil)
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		// The body's framing is ours to state, as a placeholder changes its length.
		if name != "Host" && name != "Content-Length" && name != "Transfer-Encoding" {
			l.headers = append(l.headers, header{name, newTemplate(headers[name], escapeHeader)})
		}
	}
	if l.fixed() {
		l.keptHTTP1, l.lastHTTP1 = l.serializeHTTP1(Call{}), l.serializeHTTP1(Call{Last: true})
	}
	var err error
	l.check, err = newCheck(request)
	return l, err
}

// fixed reports whether the request is the same on every call.
func (l *link) fixed() bool {
	return l.host.fixed() && l.path.fixed() && l.body.fixed() &&
		!slices.ContainsFunc(l.headers, func(h header) bool { return !h.value.fixed() })
}

// target is the path and query to ask for. Of a captured absolute URL only those are used, since
// the route decides where requests go.
func (l *link) target(values map[string]string) string {
	path := string(l.path.render(values))
	if !strings.HasPrefix(path, "/") {
		if u, err := url.Parse(path); err == nil && u.Host != "" {
			path = u.RequestURI()
		} else {
			path = "/" + path
		}
	}
	return escapePath(path)
}

// statesLength reports whether the request carries a Content-Length. Some servers answer 411 to an
// empty POST without one.
func (l *link) statesLength(body []byte) bool {
	return len(body) > 0 || l.method == http.MethodPost || l.method == http.MethodPut || l.method == http.MethodPatch
}
