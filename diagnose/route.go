package diagnose

import (
	"fmt"

	"lastcall/timeline"
)

// route has the rules that depend on how the load found its pods.
type route struct {
	// on and off are the events that put a pod on its list and take it off. lister keeps the list, of items.
	on, off      timeline.Kind
	lister, item string
	// lacksInService and lacksAtStop say what traffic a pod did not have, if any.
	lacksInService, lacksAtStop func(*life) string
	// explainLate is for a connection that reached a pod which had stopped listening.
	explainLate func(*Attempt) *cause
	// checkExposure finds a pod that only luck kept from such connections.
	checkExposure      func()
	describeEarlyReady func(*group) (evidence, fix string)
	// untested is what a pass does not show of other routes.
	untested string
}

func (j *judge) newRoute() route {
	r := route{
		on: timeline.EndpointReady, off: timeline.EndpointRemoved, lister: "Service", item: "ready endpoint",
		lacksInService: j.lacksInService, lacksAtStop: j.lacksAtStop,
		explainLate: j.explainByEndpoints, checkExposure: j.checkExposure, describeEarlyReady: describeEarlyEndpoint,
		untested: "a load balancer slower than kube-proxy (--routing-lag).",
	}
	switch lag := seconds(j.Setup.RoutingLag); {
	case j.proxied():
		r.lacksInService, r.lacksAtStop = j.lacksInServiceThroughProxy, j.lacksAtStopThroughProxy
		r.untested = "each class on each pod: behind " + j.Setup.URL + ", a request's pod is inferred from its timing."
	case j.Setup.Registry != nil:
		r.on, r.off, r.lister, r.item = timeline.Registered, timeline.Deregistered, "registry", "instance"
		r.explainLate = func(a *Attempt) *cause { return explainByRegistry(a.pod) }
		r.checkExposure, r.describeEarlyReady = j.checkRegistry, describeEarlyEntry
		r.untested = fmt.Sprintf("callers that use a Service, or keep the registry's list for more than %s (registry.cacheTime).", lag)
	case j.Setup.Direct:
		r.untested = fmt.Sprintf("kube-proxy, or a route slower than %s: the load dialled the pods, following the endpoints that late.", lag)
	}
	return r
}

func (j *judge) checkRoute() {
	j.route.checkExposure()
}
