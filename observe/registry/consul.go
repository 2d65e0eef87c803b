package registry

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
)

// consulWait is short, since a query's length is all that bounds when the change that it shows was made.
const consulWait = "100ms"

// readConsul makes blocking queries for the instances whose checks pass.
func readConsul(a *api) reader {
	if a.Token != "" {
		a.header.Set("X-Consul-Token", a.Token)
	}
	var index uint64
	return func(ctx context.Context) (instances []Instance, err error) {
		var entries []struct {
			Node    struct{ Address string }
			Service struct {
				Address string
				Port    int
			}
		}
		query := url.Values{"passing": {"true"}, "wait": {consulWait}, "index": {strconv.FormatUint(index, 10)}}
		header, err := a.call(ctx, http.MethodGet, "/v1/health/service/"+url.PathEscape(a.Service), query, &entries)
		if err != nil {
			return nil, err
		}
		// An index that falls, as after a restart, is taken as it is: the next query then waits on the new one.
		if index, err = strconv.ParseUint(header.Get("X-Consul-Index"), 10, 64); err != nil {
			return nil, a.foreign()
		}
		for _, e := range entries {
			instances = append(instances, Instance{Host: cmp.Or(e.Service.Address, e.Node.Address), Port: e.Service.Port})
		}
		return instances, nil
	}
}
