package rollout

import (
	"context"

	"lastcall/scenarios"
)

// byHelm upgrades the release or rolls it back, with its hooks.
func (s *Stage) byHelm(step scenarios.Step) Disruption {
	if step.Kind == scenarios.Rollback {
		return Disruption{Label: "a Helm rollback", Act: func(ctx context.Context) error { return s.Release.Rollback(ctx, s.Timeout) }}
	}
	return Disruption{Label: "a Helm upgrade", Act: func(ctx context.Context) error { return s.Release.Upgrade(ctx, step.Chart, s.Timeout) }}
}
