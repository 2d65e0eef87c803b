package scenarios

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// origin is the part of a target's URL that is never dialled.
var origin = regexp.MustCompile(`^(?i:https?)://[^/?#]*`)

// targets fills the class from a vegeta targets file. The class's own keys hold for each request.
func (r *chainReader) targets(f fields) {
	v := f["targets"]
	r.refuse(f, "does not go with targets, whose file gives the requests", "method", "path", "body", "bodyFile", "bodySize", "then", "capture")
	if p := r.class.Protocol; p != HTTP1 && p != HTTP2 {
		r.fail(v, "needs protocol http or http2")
	}
	shared := Request{
		Headers: r.headers(f["headers"]), Expect: r.expect(f["expect"]),
		UploadRate: r.byteRate(f["uploadRate"]), DownloadRate: r.byteRate(f["downloadRate"]),
	}
	problems := len(r.problems)
	path, data := r.path(v), r.contents(v)
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if len(r.problems) > problems || !r.check(v, err) {
		return
	}
	targets, line, err := parseTargets(string(text))
	if err != nil {
		r.fail(v, "%s:%d: %v", path, line, err)
	}
	r.class.InTurn = true
	for _, t := range targets {
		request, err := r.targetRequest(t, shared, filepath.Dir(path))
		if err != nil {
			r.fail(v, "%s:%d: %v", path, t.line, err)
		}
		r.class.Chain = append(r.class.Chain, request)
	}
}

func (r *chainReader) targetRequest(t target, request Request, dir string) (_ Request, err error) {
	if request.Method, err = parseMethod(t.Method); err != nil {
		return request, err
	}
	start := origin.FindString(t.URL)
	if start == "" && !strings.HasPrefix(t.URL, "/") {
		return request, errors.New("a URL starts with http://, https:// or /")
	}
	path, _, _ := strings.Cut(t.URL[len(start):], "#")
	request.Path, request.Body = "/"+strings.TrimPrefix(path, "/"), t.Body
	if t.bodyFile != "" {
		if request.Body, err = r.targetBody(t.bodyFile, dir); err != nil {
			return request, err
		}
	}
	headers, err := targetHeaders(t.Header, start)
	for name, text := range request.Headers {
		headers[http.CanonicalHeaderKey(name)] = text
	}
	if len(headers) > 0 {
		request.Headers = headers
	}
	return request, cmp.Or(err, request.checkUnchained(r.class.Protocol))
}

// targetBody looks beside the targets file and then, as vegeta run from there would, beside the scenario.
func (r *reader) targetBody(path, dir string) (body []byte, err error) {
	for _, dir := range []string{dir, filepath.Dir(r.file)} {
		if filepath.IsAbs(path) {
			dir = ""
		}
		if body, err = r.payloadFile(filepath.Join(dir, path)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return body, err
}

// targetHeaders gives what Go's client would send: the URL's credentials too, and its own framing.
func targetHeaders(given http.Header, origin string) (map[string]string, error) {
	headers := map[string]string{}
	for _, name := range sortedKeys(given) {
		canonical, between := http.CanonicalHeaderKey(name), ", "
		if canonical == "Cookie" {
			between = "; "
		}
		text := strings.Join(given[name], between)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(text) {
			return headers, errors.New("a header is not valid: write Name: value, with no space in the name, and methods in capitals")
		}
		if earlier, repeated := headers[canonical]; repeated {
			text = earlier + between + text
		}
		headers[canonical] = text
	}
	delete(headers, "Content-Length")
	delete(headers, "Transfer-Encoding")
	if u, err := url.Parse(origin); err == nil && u.User != nil && headers["Authorization"] == "" {
		password, _ := u.User.Password()
		headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
	}
	return headers, nil
}
