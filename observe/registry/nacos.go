package registry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
)

type nacosVersion struct{ login, list string }

// nacos reads with the first of its versions that the server has. Nacos 3.2 has only v3.
type nacos struct {
	*api
	versions [2]nacosVersion
}

type nacosInstance struct {
	IP               string
	Port             int
	Weight           float64
	Healthy, Enabled bool
}

func readNacos(a *api) reader {
	n := &nacos{a, [2]nacosVersion{
		{"/v1/auth/login", "/v1/ns/instance/list"},
		{"/v3/auth/user/login", "/v3/client/ns/instance/list"},
	}}
	return func(ctx context.Context) ([]Instance, error) {
		instances, err := n.read(ctx, n.versions[0])
		if !lacksAPI(err) {
			return instances, err
		}
		instances, otherErr := n.read(ctx, n.versions[1])
		if lacksAPI(otherErr) {
			return nil, fmt.Errorf("%w; %w", err, otherErr)
		}
		n.versions[0], n.versions[1] = n.versions[1], n.versions[0]
		return instances, otherErr
	}
}

func lacksAPI(err error) bool {
	return hasStatus(err, http.StatusNotFound, http.StatusGone, http.StatusNotImplemented)
}

// read logs in when it is turned away, which also renews a token that has run out.
func (n *nacos) read(ctx context.Context, version nacosVersion) ([]Instance, error) {
	instances, err := n.list(ctx, version.list)
	if n.Username == "" || !hasStatus(err, http.StatusUnauthorized, http.StatusForbidden) {
		return instances, err
	}
	n.header.Del("Authorization")
	var session struct{ AccessToken string }
	if _, err := n.call(ctx, http.MethodPost, version.login, url.Values{"username": {n.Username}, "password": {n.Password}}, &session); err != nil {
		return nil, err
	}
	n.header.Set("Authorization", "Bearer "+session.AccessToken)
	return n.list(ctx, version.list)
}

func (n *nacos) list(ctx context.Context, path string) (instances []Instance, err error) {
	group := cmp.Or(n.Group, "DEFAULT_GROUP")
	query := url.Values{"serviceName": {n.Service}, "groupName": {group}}
	if n.Namespace != "" {
		query.Set("namespaceId", n.Namespace)
	}
	// v1 has hosts, and v3 has data and a code.
	var answer struct {
		Hosts, Data *[]nacosInstance
		Code        int
	}
	if _, err := n.call(ctx, http.MethodGet, path, query, &answer); err != nil {
		return nil, err
	}
	hosts := cmp.Or(answer.Hosts, answer.Data)
	if answer.Code != 0 {
		return nil, fmt.Errorf("GET %s%s: it answers with the error code %d", n.URL, path, answer.Code)
	} else if hosts == nil {
		return nil, n.foreign()
	}
	for _, h := range *hosts {
		// This is how Nacos's own client chooses.
		if h.Healthy && h.Enabled && h.Weight > 0 {
			instances = append(instances, Instance{Host: h.IP, Port: h.Port})
		}
	}
	return instances, nil
}
