package tune

import (
	"fmt"
	"math"
	"time"

	"lastcall/diagnose"
	"lastcall/timeline"
)

// kubeProxyLag is its sync period of a second, and time to write its rules. A few deletions seldom meet the worst of it.
const kubeProxyLag = 1.5

// measured is the worst of each figure in a rollout, in seconds.
type measured struct {
	// lag is from a pod's deletion to its last new connection, and hookWork what its hook took besides sleeping.
	lag, hookWork float64
	// stop is from the signal to the exit.
	stop           float64
	request, start float64
}

func measure(result *diagnose.Result, slept int) (m measured) {
	seconds := func(ms *float64) float64 {
		if ms == nil {
			return 0
		}
		return *ms / 1000
	}
	started := map[string]float64{}
	for _, e := range result.Events {
		if _, seen := started[e.Pod]; e.Kind == timeline.Started && !seen {
			started[e.Pod] = (e.At - e.Within).Seconds()
		}
	}
	for _, p := range result.Pods {
		if s := p.Shutdown; s != nil {
			m.lag, m.hookWork = max(m.lag, seconds(s.RoutingLagMs)), max(m.hookWork, seconds(s.PreStopMs)-float64(slept))
			if s.MarginMs != nil && p.SignalMs != nil {
				m.stop = max(m.stop, seconds(p.DeadlineMs)-seconds(s.MarginMs)-seconds(p.SignalMs))
			}
		}
		m.start = max(m.start, max(seconds(p.ReadyMs), seconds(p.ListeningMs))-max(started[p.Name], seconds(p.CreatedMs)))
	}
	for _, class := range result.Classes {
		m.request = max(m.request, seconds(class.MaxMs))
	}
	return m
}

// known is what the user has said about production.
type known struct {
	// lag is nil unless the routing lag was given.
	lag *time.Duration
	// cacheTime is how long callers keep a registry's list.
	cacheTime   time.Duration
	longRequest bool
	margin      time.Duration
}

// sleepFor is a sleep that outlasts a routing lag by at least a second.
func (k known) sleepFor(measuredLag float64) (sleep int, lag float64) {
	lag = max(measuredLag, kubeProxyLag, k.cacheTime.Seconds())
	if k.lag != nil {
		lag = max(lag, k.lag.Seconds())
	}
	// What is measured is never quite the whole second that was given.
	return ceil(lag-0.25) + 1, lag
}

// propose gives the settings, and the arithmetic behind them.
func propose(current Settings, m measured, k known) (to Settings, reasons []string) {
	say := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	sleep, lag := k.sleepFor(m.lag)
	to = Settings{PreStop: sleep, Startup: current.Startup}
	source := fmt.Sprintf("kube-proxy can take %.1f s", kubeProxyLag)
	if k.cacheTime > 0 {
		source = fmt.Sprintf("the registry's lag, and the callers' cache of %g s", k.cacheTime.Seconds())
	}
	say("preStop sleep: a routing lag of %.1f s (%.1f s measured; %s), and about 1 s to spare, is %d s.", lag, m.lag, source, sleep)
	if sleep < current.PreStop && k.cacheTime > 0 {
		to.PreStop = current.PreStop
		say("It stays at %d s, as a load balancer may lead to these pods too. If none does, %d s would do.", current.PreStop, sleep)
	} else if sleep < current.PreStop && k.lag == nil {
		to.PreStop = current.PreStop
		say("It stays at %d s: kind's lag says nothing of your load balancer's. Give that with --routing-lag, to save up to %d s on each pod.",
			current.PreStop, current.PreStop-sleep)
	}

	drain := max(m.stop, m.request)
	hook := float64(to.PreStop) + math.Round(m.hookWork)
	grace := ceil(hook + drain + k.margin.Seconds())
	to.Grace = grace
	say("Grace period: %.0f s of preStop, %.1f s to drain and exit, and a margin of %g s, is %d s.", hook, drain, k.margin.Seconds(), grace)
	if kept := current.Grace + max(0, to.PreStop-current.PreStop); grace < kept && !k.longRequest {
		to.Grace = kept
		say("It is %d s, which leaves as long to drain as before: your slowest request is not known. Give it with --long, to save up to %d s on a pod that hangs.",
			kept, kept-grace)
	}
	if k.longRequest {
		say("The app's own drain timeout: above the longest request (%.1f s) and below what the grace period leaves (%.0f s), such as %d s.",
			m.request, float64(to.Grace)-hook, min(ceil(m.request)+1, to.Grace-int(hook)))
	}

	start := ceil(1.5 * m.start)
	verdict := "no probe limits the start, so none is added"
	if current.Startup > 0 {
		to.Startup, verdict = max(start, current.Startup), fmt.Sprintf("the probes allow %d s now", current.Startup)
	}
	say("Start-up budget: 1.5 times the slowest start (%.1f s) is %d s; %s.", m.start, start, verdict)
	return to, reasons
}

func ceil(seconds float64) int {
	return int(math.Ceil(seconds))
}
