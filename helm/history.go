package helm

import (
	"cmp"

	"lastcall/scenarios"
)

// History is a release's revisions, oldest first. It starts with one.
type History []Chart

// Current is the last revision.
func (h History) Current() Chart { return h[len(h)-1] }

// Upgrade adds a revision, which keeps the chart and the values that the change does not replace.
func (h *History) Upgrade(change scenarios.Chart) error {
	current := h.Current()
	change.Path, change.Release = cmp.Or(change.Path, current.Path), current.Release
	next, err := Chart{Chart: change, earlier: current.layers()}.checked()
	if err == nil {
		*h = append(*h, next)
	}
	return err
}

// Rollback adds the revision before the current one again, as Helm does.
func (h *History) Rollback() {
	*h = append(*h, (*h)[max(0, len(*h)-2)])
}
