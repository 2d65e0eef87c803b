//go:build e2e && registries

package e2e

import (
	"slices"
	"strings"
	"testing"

	"lastcall/fixtures"
)

// TestOtherRegistries needs the images from fixtures/build-registries.
func TestOtherRegistries(t *testing.T) {
	for _, c := range slices.Concat(fixtures.Nacos.Cases(), fixtures.Eureka.Cases()) {
		t.Run(c.Name, func(t *testing.T) {
			dir := t.TempDir()
			outcome := must(shared.RunCase(t.Context(), c, dir))
			if outcome.Verdict != c.Verdict || !c.RightCause(outcome) {
				t.Fatalf("got %s, want %s %s:\n%s", outcome, c.Verdict, c.Cause, outcome.Output)
			}
			if c.Cause != "" && !strings.HasSuffix(c.Name, "never-removed") {
				checkRemovalTime(t, dir)
			}
		})
	}
}
