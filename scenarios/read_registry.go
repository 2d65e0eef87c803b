package scenarios

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
)

// registryForm is what differs between the kinds of registry.
type registryForm struct {
	// root is the API's path, for a URL that has none.
	root      string
	cacheTime time.Duration
	// lacks has the keys that mean nothing to it.
	lacks []string
}

// Spring Cloud LoadBalancer keeps a list for 35 s. Before that, Eureka's server caches it for 30 s,
// and its client fetches it every 30 s.
var registryForms = map[RegistryKind]registryForm{
	Nacos:  {"/nacos", 35 * time.Second, []string{"token"}},
	Consul: {"", 35 * time.Second, []string{"namespace", "group", "username", "password"}},
	Eureka: {"/eureka", 95 * time.Second, []string{"namespace", "group", "token"}},
}

func (r *reader) registry(v value) *Registry {
	if !v.given() {
		return nil
	}
	f := r.fields(v, registryKeys)
	for _, key := range neededRegistryKeys {
		if !f[key].given() {
			r.fail(v, "needs a %s, as in {kind: nacos, url: \"http://nacos:8848\", service: orders}", key)
		}
	}
	spec := &Registry{
		Kind: parsed(r, f["kind"], func(text string) (RegistryKind, error) {
			return choose("registry", text, sortedKeys(registryForms))
		}),
		Service:   parsed(r, f["service"], parseRegistryName),
		Namespace: parsed(r, f["namespace"], parseRegistryName),
		Group:     parsed(r, f["group"], parseRegistryName),
	}
	form := registryForms[spec.Kind]
	r.refuse(f, string(spec.Kind)+" has no such setting", form.lacks...)
	spec.URL = parsed(r, f["url"], form.parseURL)
	if spec.CacheTime = form.cacheTime; f["cacheTime"].given() {
		spec.CacheTime = r.duration(f["cacheTime"])
	}
	credential := func(key string) string { return strings.TrimSpace(r.expand(f[key], r.text(f[key]), &spec.FromEnv)) }
	spec.Username, spec.Password, spec.Token = credential("username"), credential("password"), credential("token")
	if f["username"].given() != f["password"].given() {
		r.fail(v, "give both username and password, or neither")
	}
	return spec
}

var registryName = regexp.MustCompile(`^[\p{L}\p{N}_][\p{L}\p{N}_.:-]{0,511}$`)

func parseRegistryName(text string) (string, error) {
	if !registryName.MatchString(text) {
		return "", errors.New("use up to 512 letters, digits and . _ : - (a Nacos group goes under group)")
	}
	return text, nil
}

func (f registryForm) parseURL(text string) (string, error) {
	u, bare := serviceURL(text)
	switch {
	case u == nil:
		return "", errors.New("write the registry's Service as http://NAME:PORT")
	case !bare:
		return "", errors.New("give only the address here: credentials go under username and password, or token")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + cmp.Or(strings.TrimRight(u.EscapedPath(), "/"), f.root), nil
}
