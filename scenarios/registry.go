package scenarios

import "time"

// RegistryKind is a make of service registry.
type RegistryKind string

// The registries.
const (
	Nacos  RegistryKind = "nacos"
	Consul RegistryKind = "consul"
	Eureka RegistryKind = "eureka"
)

// Registry is where callers find the service's instances.
type Registry struct {
	Kind RegistryKind
	// URL is the root of the API, with no slash at its end. Its host is a Service in the manifests.
	URL string
	// Service is the name that the pods register under.
	Service string
	// CacheTime is the longest that a caller goes on using an instance after its removal.
	CacheTime time.Duration
	// Namespace and Group are for Nacos. Empty means the server's default.
	Namespace, Group string
	// Username and Password are for Nacos and Eureka, and Token is for Consul.
	Username, Password, Token string
	// FromEnv holds the values that ${NAME} gave, so that output can leave them out.
	FromEnv []string
}

// Server gives the name of the registry's Service, and its port.
func (r *Registry) Server() (service, port string) {
	u, _ := serviceURL(r.URL)
	return serviceAndPort(u)
}

func (r *Registry) secrets() []string {
	if r == nil {
		return nil
	}
	return append([]string{r.Password, r.Token}, r.FromEnv...)
}
