package scenarios

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/labels"
)

// These parse the values that both a file and a flag can give.

var (
	protocols = []Protocol{HTTP1, HTTP2, GRPC, WebSocket, SSE}
	methods   = []string{
		http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete,
		http.MethodOptions, http.MethodTrace, "QUERY", "PROPFIND", "REPORT", "PURGE",
	}

	portName   = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)
	grpcMethod = regexp.MustCompile(`^/[A-Za-z_][\w.]*/[A-Za-z_]\w*$`)
)

func parseProtocol(text string) (Protocol, error) { return choose("protocol", text, protocols) }

func parseMethod(text string) (string, error) { return choose("method", text, methods) }

func (p Protocol) alwaysStreams() bool { return p == WebSocket || p == SSE }

// parseName accepts what can name a folder of the output.
func parseName(text string) (string, error) {
	if strings.Trim(text, ".") == "" || len(text) > 100 || strings.ContainsAny(text, `/\`) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%.40q is not a name: use 1 to 100 characters that can name a folder", text)
	}
	return text, nil
}

func parseSelector(text string) (string, error) {
	if selector, err := labels.Parse(text); err != nil || selector.Empty() {
		return "", fmt.Errorf("%.80q is not a label selector: write it like app=orders,tier=web", text)
	}
	return text, nil
}

func parsePort(text string) (string, error) {
	if strings.Trim(text, "0123456789") != "" && portName.MatchString(text) {
		return text, nil
	}
	if number, err := strconv.ParseUint(text, 10, 16); err == nil && number > 0 {
		return strconv.FormatUint(number, 10), nil
	}
	return "", fmt.Errorf("%.40q is not a Service port's name, or a number from 1 to 65535", text)
}

// checkPath does not show the path, whose query may hold a secret.
func checkPath(path string, protocol Protocol) error {
	// A captured value, such as a Location header, may be the whole path.
	if first := Placeholder.FindStringSubmatch(path); first != nil && strings.HasPrefix(path, first[0]) && first[1] != Unique {
		path = "/" + path
	}
	path = Placeholder.ReplaceAllString(path, "x")
	switch {
	case protocol == GRPC && !grpcMethod.MatchString(path):
		return errors.New("a gRPC method is written /package.Service/Method")
	case !strings.HasPrefix(path, "/"):
		return errors.New("a path starts with /, and has no method, scheme or host: requests go to the Service")
	case strings.ContainsFunc(path, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) || c == '#' }):
		return errors.New("a path cannot hold a space, a control character or #: percent-encode it, as in %20")
	}
	return nil
}
