package manifest

import "strings"

// keepInternal takes from a Service all that would claim an address or a port outside the namespace.
func (a *adapter) keepInternal(o Object) {
	spec := at[fields](o.Object, "spec")
	if !o.is("Service") {
		return
	}
	if kind := at[string](spec, "type"); kind == "LoadBalancer" || kind == "NodePort" {
		spec["type"] = "ClusterIP"
		a.say("Changed %s from %s to ClusterIP.", o.Ref(), kind)
	}
	removed := remove(spec, "externalIPs", "externalTrafficPolicy", "healthCheckNodePort", "allocateLoadBalancerNodePorts",
		"loadBalancerIP", "loadBalancerClass", "loadBalancerSourceRanges")
	if !isHeadless(o) {
		removed = append(removed, remove(spec, "clusterIP", "clusterIPs")...)
	}
	nodePorts := 0
	for _, port := range items(spec, "ports") {
		nodePorts += len(remove(port, "nodePort"))
	}
	if nodePorts > 0 {
		removed = append(removed, "nodePort")
	}
	if len(removed) > 0 {
		a.say("Removed %s from %s.", strings.Join(removed, ", "), o.Ref())
	}
}

// spreadTraffic lets one client reach every pod behind the Service under test.
func (a *adapter) spreadTraffic(o Object) {
	spec := at[fields](o.Object, "spec")
	if !o.is("Service") || o.GetName() != a.Service {
		return
	}
	if spec["internalTrafficPolicy"] == "Local" {
		spec["internalTrafficPolicy"] = "Cluster"
		a.say("Changed the internalTrafficPolicy of %s to Cluster, so that the load reaches pods on every node.", o.Ref())
	}
	if spec["sessionAffinity"] == "ClientIP" {
		a.say("Removed sessionAffinity from %s, or the load would reach only one pod.", o.Ref())
	}
	remove(spec, "sessionAffinity", "sessionAffinityConfig")
}

// Pinning names the setting, if there is one, with which the Service keeps one client from reaching every pod.
func (t Target) Pinning() string {
	spec := at[fields](t.Service.Object, "spec")
	switch {
	case spec["sessionAffinity"] == "ClientIP":
		return "sessionAffinity"
	case spec["internalTrafficPolicy"] == "Local":
		return "internalTrafficPolicy"
	case spec["trafficDistribution"] != nil:
		return "trafficDistribution"
	case t.Service.GetAnnotations()["service.kubernetes.io/topology-mode"] == "Auto":
		return "topology-mode"
	}
	return ""
}
