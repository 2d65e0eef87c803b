package diagnose

import (
	"net/http"
	"slices"
	"time"

	"lastcall/timeline"
)

// mishap is what a proxy, or the user's load tool, met at a pod, as far as the timing shows.
type mishap int

const (
	// notInferred leaves it to the attempt's own outcome.
	notInferred mishap = iota
	foundClosed
	cutShort
	// cutOnOldConnection was sent after the listener closed, with no new connection.
	cutOnOldConnection
)

// proxied reports whether the load went through a proxy, so that no request names its pod.
func (j *judge) proxied() bool {
	return j.Setup.URL != ""
}

// inferBehindProxy goes by the proxy's connections to each pod. Which request each carried is not known.
func (j *judge) inferBehindProxy(a *Attempt) {
	gatewayError := a.Outcome == timeline.BadStatus && a.Status >= http.StatusBadGateway && a.Status <= http.StatusGatewayTimeout
	if gatewayError || a.cut() {
		j.putOnBestFit(a, j.fitBehindProxy)
	}
}

func (j *judge) fitBehindProxy(a *Attempt, p *life) (what mishap, misfit time.Duration) {
	closed, exit := p.closedFrom(), p.server.exit
	// A short request may have waited in the proxy while the listener closed.
	late := a.Sent > closed-jitter || !a.class.Long && !a.class.Stream
	arrival := p.arrivalNear(max(a.Sent, closed) - jitter/2)
	switch breaks := a.Sent < exit && a.End < exit+3*jitter && a.End > p.stopBegan()-jitter && !j.flooded(a); {
	case late && a.End > closed && arrival < a.End+3*jitter:
		return foundClosed, (arrival - a.Sent).Abs()
	case breaks && a.Sent > closed+3*jitter && p.lastRouted < closed && p.server.atExit(a.End):
		return cutOnOldConnection, jitter + (a.End - exit).Abs()
	case breaks && a.Sent < closed:
		return cutShort, jitter + (a.End - exit).Abs()
	case a.Sent > closed && !slices.ContainsFunc(j.pods, func(other *life) bool { return other.firstRouted < a.End && other.closedFrom() > a.End }):
		// A proxy that knows only pods that have gone may stop trying them.
		return foundClosed, time.Minute + a.Sent - closed
	}
	return notInferred, never
}

// arrivalNear gives the first moment from a time on at which the proxy was connecting to the pod.
func (p *life) arrivalNear(from time.Duration) time.Duration {
	i, _ := slices.BinarySearchFunc(p.arrivals, from, func(s span, at time.Duration) int { return int(s.to - at) })
	if i == len(p.arrivals) {
		return never
	}
	return max(from, p.arrivals[i].from)
}

func (j *judge) lacksInServiceThroughProxy(p *life) string {
	return j.lacksThroughProxy(p, max(p.firstRouted, j.Setup.Healthy))
}

func (j *judge) lacksAtStopThroughProxy(p *life) string {
	if p.exitUnseen() {
		return unseenExit
	}
	if lacks := j.lacksThroughProxy(p, p.deleted); lacks != "" {
		return "it had no " + lacks
	}
	return ""
}

// lacksThroughProxy stands in for a pod's own traffic: the proxy reached the pod, and had each class at that time.
func (j *judge) lacksThroughProxy(p *life, at time.Duration) string {
	if len(p.arrivals) == 0 {
		return "connection from the proxy"
	}
	for i, class := range j.Setup.Classes {
		near := func(a *Attempt) bool {
			return a.Class == i && (span{a.Sent - coveredWithin, a.End + coveredWithin}).holds(at)
		}
		if !class.Imported && firstAdmitted(j.all, near) == nil && !slices.ContainsFunc(j.abandoned, near) {
			return class.Name + " request"
		}
	}
	return ""
}
