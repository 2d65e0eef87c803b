package cluster

import (
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Getter is the run's connection, in the form that Helm takes. It reads no kubeconfig and no variable.
type Getter struct{ *Namespace }

// ToRESTConfig gives a copy, which Helm may change.
func (g Getter) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(g.config), nil }

// ToDiscoveryClient shares the namespace's cache.
func (g Getter) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return g.discovery, nil
}

// ToRESTMapper shares the namespace's mapper.
func (g Getter) ToRESTMapper() (meta.RESTMapper, error) { return g.mapper, nil }

// ToRawKubeConfigLoader leads to the run's namespace.
func (g Getter) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	return clientcmd.NewDefaultClientConfig(g.ownKubeconfig(), &clientcmd.ConfigOverrides{})
}
