package helm

import (
	"strings"
	"testing"
	"time"

	"lastcall/scenarios"
)

func TestRenderTimesOutOnALoopWithNoOutput(t *testing.T) {
	defer func(original time.Duration) { renderTimeout = original }(renderTimeout)
	renderTimeout = time.Second
	path := created(t, "templates/loop.yaml", "{{ $l := until 10000 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}")
	if _, _, err := Render(scenarios.Chart{Path: path}); err == nil || !strings.Contains(err.Error(), "did not render within 1s") {
		t.Errorf("got error %v, expected a timeout", err)
	}
}
