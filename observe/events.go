package observe

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"lastcall/timeline"
)

func (o *Observer) seeEvent(seen *corev1.Event, gone bool, at time.Duration) {
	if gone {
		return
	}
	if seen.Reason == "FailedCreate" && !strings.HasSuffix(seen.InvolvedObject.Kind, "Job") {
		o.refusal, o.refusedAt = seen.Message, at
	}
	p := o.pods[seen.InvolvedObject.UID]
	if p == nil {
		return
	}
	if p.Setbacks.See(seen); !p.Backend {
		return
	}
	// The field path is such as spec.containers{app}.
	_, name, _ := strings.Cut(strings.TrimSuffix(seen.InvolvedObject.FieldPath, "}"), "{")
	event := timeline.Event{At: at, Source: timeline.FromEvents, Pod: p.Name, Container: name, Text: seen.Message}
	switch {
	case seen.Reason == "Killing" && strings.Contains(seen.Message, " probe"):
		event.Kind = timeline.ProbeKilled
	case seen.Reason == "Killing" && slices.ContainsFunc(p.Containers, func(c timeline.Container) bool { return c.Name == name && c.Hook != "" }):
		event.Kind, event.Text = timeline.PreStop, ""
	case seen.Reason == "FailedPreStopHook":
		event.Kind = timeline.PreStopFailed
	case seen.Type == corev1.EventTypeWarning:
		event.Kind, event.Text = timeline.Warning, seen.Reason+": "+seen.Message
	default:
		return
	}
	o.event(event)
}

// Refusal is the last reason that a controller gave for not making a pod, such as a quota, if it did so since a time.
func (o *Observer) Refusal(since time.Duration) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.refusedAt < since {
		return ""
	}
	return o.refusal
}
