package observe

import (
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"

	"lastcall/timeline"
)

func (o *Observer) seeSlice(slice *discoveryv1.EndpointSlice, gone bool, at time.Duration) {
	if o.slices[slice.Name] = slice; gone {
		delete(o.slices, slice.Name)
	}
	o.relist(at)
	o.notify()
}

// relist records which pods have gained or lost a ready endpoint.
func (o *Observer) relist(at time.Duration) {
	ready := map[types.UID]bool{}
	for _, slice := range o.slices {
		for _, endpoint := range slice.Endpoints {
			if is := endpoint.Conditions.Ready; endpoint.TargetRef != nil && (is == nil || *is) {
				ready[endpoint.TargetRef.UID] = true
			}
		}
	}
	for uid, p := range o.pods {
		if p.Backend && p.hasEndpoint != ready[uid] {
			kind := timeline.EndpointRemoved
			if p.hasEndpoint = ready[uid]; p.hasEndpoint {
				kind = timeline.EndpointReady
			}
			if !o.Registry {
				p.Listed = p.hasEndpoint
			}
			o.event(timeline.Event{At: at, Kind: kind, Source: timeline.FromEndpoints, Pod: p.Name})
		}
	}
}
