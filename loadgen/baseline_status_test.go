package loadgen

import "testing"

func TestBaselineStatusIsTheSteadyOne(t *testing.T) {
	first, second, replacement := &backend{}, &backend{}, &backend{}
	type response struct {
		backend             *backend
		status              int
		isArmed, isAccepted bool
	}
	for name, responses := range map[string][]response{
		"steady 404":                     {{first, 404, false, true}, {replacement, 404, true, true}, {first, 403, true, false}},
		"404 during shutdown":            {{first, 200, false, true}, {first, 404, true, false}},
		"warm-up that ends at baseline":  {{first, 404, false, true}, {first, 200, false, true}, {second, 404, false, false}, {replacement, 404, true, false}},
		"status that changes":            {{first, 404, false, true}, {first, 302, false, false}, {first, 302, false, true}, {replacement, 404, true, false}},
		"release that adds the resource": {{first, 404, false, true}, {replacement, 200, true, true}, {first, 404, true, true}},
		"warm-up that ends in a step": {
			{first, 404, false, true}, {second, 404, false, true}, {first, 200, true, true},
			{second, 404, true, true}, {replacement, 404, true, false}, {first, 404, true, false}},
	} {
		baseline := baselineStatus{warmingUp: map[*backend]bool{}}
		for i, r := range responses {
			if isAccepted := baseline.accept(r.status, r.backend, r.isArmed); isAccepted != r.isAccepted {
				t.Errorf("%s: response %d, with status %d: accepted is %t", name, i, r.status, isAccepted)
			}
		}
	}
}
