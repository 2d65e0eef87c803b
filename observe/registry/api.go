package registry

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"lastcall/scenarios"
)

const (
	callTimeout = 20 * time.Second
	maxAnswer   = 16 << 20
)

var errSilent = errors.New("it does not answer")

// api calls one registry. Its errors hold no query, header or body, any of which may have a secret.
type api struct {
	scenarios.Registry
	client *http.Client
	// header goes with every call.
	header http.Header
}

func newAPI(spec scenarios.Registry) *api {
	return &api{Registry: spec, header: http.Header{"Accept": {"application/json"}}, client: &http.Client{
		Timeout: callTimeout,
		// The registry is a copy too, and runs under another name than its certificate's.
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		// A redirect would take the credentials elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// status is an answer other than 200.
type status int

func (s status) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("it answers %d %s", int(s), http.StatusText(int(s))))
	if s == http.StatusUnauthorized || s == http.StatusForbidden {
		text += ": check the credentials under registry"
	}
	return text
}

func hasStatus(err error, codes ...status) bool {
	got, ok := errors.AsType[status](err)
	return ok && slices.Contains(codes, got)
}

// call decodes the answer into answer. A GET has the values as its query, and a POST as its form.
func (a *api) call(ctx context.Context, method, path string, values url.Values, answer any) (http.Header, error) {
	header, err := a.exchange(ctx, method, a.URL+path, values, answer)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s%s: %w", method, a.URL, path, err)
	}
	return header, nil
}

func (a *api) exchange(ctx context.Context, method, address string, values url.Values, answer any) (http.Header, error) {
	header, form := a.header.Clone(), ""
	if method == http.MethodPost {
		form = values.Encode()
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	} else if len(values) > 0 {
		address += "?" + values.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := a.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode != http.StatusOK:
		return nil, status(response.StatusCode)
	case len(body) > maxAnswer:
		return nil, fmt.Errorf("its answer is over the limit of %d MiB", maxAnswer>>20)
	case json.Unmarshal(body, answer) != nil:
		return nil, a.foreign()
	}
	return response.Header, nil
}

// foreign is for an answer of the wrong shape, which must not be taken for an empty list.
func (a *api) foreign() error {
	return fmt.Errorf("its answer is not that of %s: check the registry's kind and url", a.Kind)
}
