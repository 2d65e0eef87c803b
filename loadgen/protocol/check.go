package protocol

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"lastcall/scenarios"
	"lastcall/timeline"
)

// check judges a whole answer, whatever protocol carried it.
type check struct {
	statuses []int
	asAtRest bool

	contains template
	matches  *regexp.Regexp
	captures []capture
	// needsBody is false where the body can be thrown away as it comes.
	needsBody bool
}

// headerSource is an answer's headers. fasthttp's are one as they stand.
type headerSource interface {
	Peek(name string) []byte
}

func newCheck(request scenarios.Request) (*check, error) {
	expect := request.Expect
	c := &check{
		statuses:  expect.Status,
		asAtRest:  expect.AsAtRest,
		contains:  newTemplate(expect.Contains, nil),
		needsBody: expect.Contains != "" || expect.Matches != "",
	}
	if expect.Matches != "" {
		var err error
		if c.matches, err = regexp.Compile(expect.Matches); err != nil {
			return nil, fmt.Errorf("matches: %w", err)
		}
	}
	for _, spec := range request.Captures {
		compiled, err := newCapture(spec)
		if err != nil {
			return nil, err
		}
		c.captures = append(c.captures, compiled)
		c.needsBody = c.needsBody || spec.Header == ""
	}
	return c, nil
}

func (c *check) templated() bool {
	return len(c.captures) > 0 || !c.contains.fixed()
}

// answer judges an HTTP answer.
func (c *check) answer(status int, headers headerSource, body *download, values map[string]string) error {
	if !c.accepts(status) {
		return badStatus(status)
	}
	return c.content(headers, body.kept, values)
}

func badStatus(status int) error {
	return &failure{timeline.BadStatus, "HTTP " + strconv.Itoa(status)}
}

func (c *check) accepts(status int) bool {
	switch {
	case len(c.statuses) > 0:
		return slices.Contains(c.statuses, status)
	case c.asAtRest: // the load compares the status with the baseline's
		return status < http.StatusInternalServerError
	}
	return status >= http.StatusOK && status < http.StatusBadRequest
}

// content runs the content checks, then adds the captures to values.
func (c *check) content(headers headerSource, body []byte, values map[string]string) error {
	if !bytes.Contains(body, c.contains.render(values)) {
		return &failure{timeline.BadContent, "the answer lacks the expected text"}
	}
	if c.matches != nil && !c.matches.Match(body) {
		return &failure{timeline.BadContent, "the answer does not match the expected pattern"}
	}
	for _, capture := range c.captures {
		value, found := capture.take(headers, body)
		if !found {
			return &failure{timeline.BadContent, fmt.Sprintf("the answer has nothing to capture as %q", capture.Name)}
		}
		if values != nil {
			values[capture.Name] = value
		}
	}
	return nil
}
