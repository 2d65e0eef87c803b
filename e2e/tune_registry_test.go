//go:build e2e && registries

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"lastcall/fixtures"
)

func TestTuneOutwaitsTheCallersCache(t *testing.T) {
	dir := t.TempDir()
	if status, _ := tune(t, dir, "testdata/registered/scenario.yaml"); status != 0 {
		t.Fatalf("got status %d", status)
	}
	if patch := read(dir, "patch.yaml"); !regexp.MustCompile(`(?s)status=\$\?; sleep [567];.*deregister`).MatchString(patch) {
		t.Errorf("got the patch:\n%s", patch)
	}
}

func TestTuneCannotMendALateRemoval(t *testing.T) {
	c, _ := fixtures.Find("consul-removed-late")
	status, output := tune(t, t.TempDir(), must(c.Write(t.TempDir())))
	if status != 1 || !strings.Contains(strings.Join(strings.Fields(output), " "), "A sleep alone cannot help") {
		t.Errorf("got status %d", status)
	}
}
