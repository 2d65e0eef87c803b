package manifest

import (
	"slices"
	"strings"
)

// hookEvents returns the events at which Helm applies the object, if it is a hook.
func (o Object) hookEvents() []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(at[string](o.Object, "metadata", "annotations", "helm.sh/hook")), ",", " "))
}

// isIdleHook reports whether the object is a hook only for events that no run has.
func (o Object) isIdleHook() bool {
	events := o.hookEvents()
	return len(events) > 0 && !slices.ContainsFunc(events, func(event string) bool {
		return !strings.HasPrefix(event, "test") && !strings.HasSuffix(event, "-delete")
	})
}
