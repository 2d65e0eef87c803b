package manifest

// setApart finds a Service that helps with the test, and gives the manifests without it, to select the
// service under test from.
func (s Set) setApart(name string) (service Object, rest Set, err error) {
	found, err := s.services(name)
	if err != nil {
		return Object{}, nil, err
	}
	return found[0], s.where(func(o Object) bool { return o != found[0] }), nil
}

// proxied reports whether a Service has a cluster IP that leads to pods.
func proxied(service Object) bool { return !isHeadless(service) && len(serviceSelector(service)) > 0 }

const lacksPort = "has no TCP port %s; put one of its ports in the URL"

// Gateway sets apart the Service of a proxy.
func (s Set) Gateway(name, port string) (gateway Target, rest Set, err error) {
	service, rest, err := s.setApart(name)
	if err != nil {
		return Target{}, nil, err
	}
	if !proxied(service) {
		return Target{}, nil, service.errorf("needs a cluster IP and a selector, to lead to a proxy's pods")
	}
	ports := tcpPorts(service, port)
	if len(ports) == 0 {
		return Target{}, nil, service.errorf(lacksPort, port)
	}
	return Target{Service: service, Port: ports[0]}, rest, nil
}

// Registry sets apart the Service of a registry, and its servers unless they are the only workloads.
func (s Set) Registry(name, port string) (rest Set, err error) {
	service, rest, err := s.setApart(name)
	if err != nil {
		return nil, err
	}
	// Only a cluster IP limits the ports that can be reached.
	if proxied(service) && len(tcpPorts(service, port)) == 0 {
		return nil, service.errorf(lacksPort, port)
	}
	if others := rest.where(func(o Object) bool { return !selects(service, o.podLabels()) }); len(others.Workloads()) > 0 {
		return others, nil
	}
	return rest, nil
}
