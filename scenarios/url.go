package scenarios

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Gateway is a proxy in front of the service, by its own Service in the manifests.
type Gateway struct {
	Service, Port string
	TLS           bool
}

// Gateway reads URL, and gives the zero value if there is none.
func (s *Scenario) Gateway() Gateway {
	u, _ := serviceURL(s.URL)
	if u == nil {
		return Gateway{}
	}
	service, port := serviceAndPort(u)
	return Gateway{Service: service, Port: port, TLS: u.Scheme == "https"}
}

func parseURL(text string) (string, error) {
	switch u, bare := serviceURL(text); {
	case u == nil:
		return "", errors.New("write the proxy's Service as http://NAME or https://NAME:PORT")
	case !bare || strings.Trim(u.Path, "/") != "":
		return "", fmt.Errorf("give only %s://%s here: paths and credentials belong to the requests", u.Scheme, u.Host)
	}
	return text, nil
}

// serviceURL gives nil for what is not an HTTP URL with a host. A bare one has no credentials, query or fragment.
func serviceURL(text string) (_ *url.URL, bare bool) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, false
	}
	return u, u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

func serviceAndPort(u *url.URL) (service, port string) {
	port = "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port)
}
