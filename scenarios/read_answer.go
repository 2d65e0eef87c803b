package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
	"google.golang.org/grpc/codes"
)

var (
	statusFamily = regexp.MustCompile(`^[1-5](xx|XX)$`)
	captureName  = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

func (r *chainReader) expect(v value) Expect {
	f := r.fields(v, expectKeys)
	expect := Expect{Contains: r.text(f["contains"]), Matches: r.pattern(f["matches"])}
	r.checkPlaceholders(f["contains"], expect.Contains)
	parse := parseHTTPStatus
	if r.class.Protocol == GRPC {
		parse = parseGRPCCode
	}
	expect.Status = r.statuses(f["status"], parse)
	return expect
}

func (r *reader) statuses(v value, parse func(string) ([]int, error)) (statuses []int) {
	for _, item := range r.list(v) {
		statuses = append(statuses, parsed(r, item, parse)...)
	}
	return statuses
}

func parseHTTPStatus(text string) (statuses []int, err error) {
	if statusFamily.MatchString(text) {
		for i := range 100 {
			statuses = append(statuses, int(text[0]-'0')*100+i)
		}
		return statuses, nil
	}
	status, err := strconv.Atoi(text)
	if err != nil || status < 100 || status > 599 {
		return nil, fmt.Errorf("%.40q is not an HTTP status: write it like 200, 2xx or [200, 404]", text)
	}
	return []int{status}, nil
}

func parseGRPCCode(text string) ([]int, error) {
	var code codes.Code
	if code.UnmarshalJSON([]byte(text)) != nil && code.UnmarshalJSON([]byte(strconv.Quote(strings.ToUpper(text)))) != nil {
		return nil, fmt.Errorf("%.40q is not a gRPC code: write it like 0, OK or NOT_FOUND", text)
	}
	return []int{int(code)}, nil
}

// captures is read last of a request's keys, as its names serve only the requests that follow.
func (r *chainReader) captures(v value) (captures []Capture) {
	for _, e := range r.entries(v) {
		name := e.name.Value
		if !captureName.MatchString(name) || name == Unique {
			r.fail(e.name, "%.40q cannot name a capture: use letters, digits and _, and not %q", name, Unique)
		}
		r.known[name] = true
		f := r.fields(e.value, captureKeys)
		c := Capture{Name: name, Header: r.text(f["header"]), JSON: r.text(f["json"]), Regex: r.pattern(f["regex"])}
		switch {
		case len(f) != 1 || c == Capture{Name: name}:
			r.fail(e.value, "a capture needs exactly one of header, json and regex")
		case c.Header != "" && !httpguts.ValidHeaderFieldName(c.Header):
			r.fail(f["header"], "expected a header's name, such as Location")
		case c.JSON != "" && (slices.Contains(strings.Split(c.JSON, "."), "") || strings.HasPrefix(c.JSON, "$.") || strings.Contains(c.JSON, "[")):
			r.fail(f["json"], "expected a dotted path, such as items.0.id")
		}
		captures = append(captures, c)
	}
	return captures
}
