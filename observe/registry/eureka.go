package registry

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"time"
)

type eurekaInstance struct {
	InstanceID, HostName, IPAddr, Status string
	Port, SecurePort                     struct {
		Number  int    `json:"$"`
		Enabled string `json:"@enabled"`
	}
	LeaseInfo struct{ ServiceUpTimestamp int64 }
}

// readEureka learns of instances from the application's list, which the server caches for 30 s. It
// then asks for each by itself, which is not cached, so that a removal is seen at once.
func readEureka(a *api) reader {
	if a.Username != "" {
		a.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(a.Username+":"+a.Password)))
	}
	path := "/apps/" + url.PathEscape(a.Service)
	// shown has the instances that exist, and whether each has been given as up.
	shown := map[string]bool{}
	return func(ctx context.Context) (instances []Instance, err error) {
		var list struct {
			Application *struct{ Instance []eurekaInstance }
		}
		switch _, err := a.call(ctx, http.MethodGet, path, nil, &list); {
		case hasStatus(err, http.StatusNotFound):
		case err != nil:
			return nil, err
		case list.Application == nil:
			return nil, a.foreign()
		default:
			for _, e := range list.Application.Instance {
				if id := cmp.Or(e.InstanceID, e.HostName); !shown[id] {
					shown[id] = false
				}
			}
		}
		for id, before := range shown {
			var one struct{ Instance eurekaInstance }
			header, err := a.call(ctx, http.MethodGet, path+"/"+url.PathEscape(id), nil, &one)
			switch e := one.Instance; {
			case hasStatus(err, http.StatusNotFound):
				delete(shown, id)
			case err != nil:
				return nil, err
			case e.Status == "UP":
				instance := Instance{Host: e.IPAddr, Port: e.Port.Number}
				if e.SecurePort.Enabled == "true" {
					instance.Port = e.SecurePort.Number
				}
				if up := e.LeaseInfo.ServiceUpTimestamp; !before && up > 0 {
					instance.Age = max(0, serverTime(header).Sub(time.UnixMilli(up)))
				}
				instances, shown[id] = append(instances, instance), true
			}
		}
		return instances, nil
	}
}

// serverTime is our own time if that agrees with an answer's Date, which has whole seconds.
func serverTime(header http.Header) time.Time {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return time.Now()
	}
	return date.Add(min(max(0, time.Since(date)), time.Second))
}
