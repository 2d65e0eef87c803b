package report

import "lastcall/diagnose"

func leastMargin(result *diagnose.Result) *float64 {
	return worstShutdown(result, func(s *diagnose.Shutdown) *float64 { return s.MarginMs }, -1)
}

func longestRoutingLag(result *diagnose.Result) *float64 {
	return worstShutdown(result, func(s *diagnose.Shutdown) *float64 { return s.RoutingLagMs }, +1)
}

func longestDrain(result *diagnose.Result) *float64 {
	return worstShutdown(result, func(s *diagnose.Shutdown) *float64 { return s.DrainMs }, +1)
}

// worstShutdown is the greatest of the pods' figures or, with a sign of -1, the least.
func worstShutdown(result *diagnose.Result, figure func(*diagnose.Shutdown) *float64, sign float64) (worst *float64) {
	for _, pod := range result.Pods {
		if pod.Shutdown == nil {
			continue
		}
		if ms := figure(pod.Shutdown); ms != nil && (worst == nil || sign**ms > sign**worst) {
			worst = ms
		}
	}
	return worst
}

// ifSent is nil for a run that sent nothing, where a count of 0 would pass for a measurement.
func ifSent(result *diagnose.Result, count int) *float64 {
	if result.Requests.Sent == 0 {
		return nil
	}
	return new(float64(count))
}
