package timeline

import "slices"

// Recording is a run's records, sorted by type and kept in order of arrival.
type Recording struct {
	Header   Header
	Setup    Setup
	Pods     []Pod
	Events   []Event
	Requests Requests
	Probes   []Probes
	Samples  []Sample
	Marks    []Mark
	Steps    []Step
	End      *End

	DrainControls []DrainControl
	Capacities    []Capacity
}

// Add puts a record in its place.
func (r *Recording) Add(record Record) {
	switch {
	case record.Request != nil:
		r.Requests.Add(*record.Request)
	case record.Probes != nil:
		r.Probes = append(r.Probes, *record.Probes)
	case record.Event != nil:
		r.Events = append(r.Events, *record.Event)
	case record.Mark != nil:
		r.Marks = append(r.Marks, *record.Mark)
	case record.Sample != nil:
		r.Samples = append(r.Samples, *record.Sample)
	case record.DrainControl != nil:
		r.DrainControls = append(r.DrainControls, *record.DrainControl)
	case record.Capacity != nil:
		r.Capacities = append(r.Capacities, *record.Capacity)
	case record.Pod != nil:
		r.Pods = upsert(r.Pods, *record.Pod, func(p Pod) bool { return p.Name == record.Pod.Name })
	case record.Step != nil:
		r.Steps = upsert(r.Steps, *record.Step, func(s Step) bool { return s.Index == record.Step.Index })
	case record.Setup != nil:
		r.Setup = *record.Setup
	case record.Header != nil:
		r.Header = *record.Header
	case record.End != nil:
		r.End = record.End
	}
}

func upsert[T any](list []T, item T, same func(T) bool) []T {
	if i := slices.IndexFunc(list, same); i >= 0 {
		list[i] = item
		return list
	}
	return append(list, item)
}
