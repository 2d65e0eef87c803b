package diagnose

import (
	"slices"

	"lastcall/timeline"
)

// Attempt is a request with its judgement. A run has millions, so each holds only its own measures.
type Attempt struct {
	*Form
	timeline.Measures
}

// Form is what an attempt has in common with others. They share it, so a change to it is one to them all.
type Form struct {
	// Request lacks its measures.
	*timeline.Request
	ClassName string
	// Label is the request's method and path.
	Label string
	// Pod is empty where no pod is known, as when the Service had no endpoint.
	Pod string
	// PodInferred says that only timing ties the request to Pod.
	PodInferred bool
	// Step is a Step's Number, or 0 before the first.
	Step  int
	Fate  Fate
	Cause string

	place
	class *timeline.Class
	// judged has the forms that differ from this one in Fate or Cause alone.
	judged *[]*Form
	// count is how many attempts have it, if it is among the judge's tallied.
	count int
}

// place is where in the run a request belongs.
type place struct {
	pod  *life
	step *step
	// mishap is set where the pod is inferred from its own stop.
	mishap mishap
}

// probes stands as the class of the connect-only probes. A scenario may give its name to another.
var probes = &timeline.Class{Name: "probe"}

// classOf is nil for a request that the recording does not describe.
func (j *judge) classOf(r *timeline.Request) *timeline.Class {
	classes := j.Setup.Classes
	switch {
	case r.Conn == timeline.Probe:
		return probes
	case r.Class < 0 || r.Class >= len(classes) || r.Link < 0 || r.Link >= len(classes[r.Class].Links):
		return nil
	}
	return &classes[r.Class]
}

func (j *judge) form(r *timeline.Request, where place) *Form {
	for _, f := range slices.Backward(j.forms[r]) {
		if f.place == where {
			return f
		}
	}
	f := &Form{Request: r, Label: "connect", Step: where.step.number, place: where, class: j.classOf(r), judged: new([]*Form)}
	if f.ClassName = f.class.Name; f.class != probes {
		f.Label = f.class.Links[r.Link].Label
	}
	if f.pod != nil {
		f.Pod, f.PodInferred = f.pod.Name, r.Backend == ""
	}
	j.forms[r] = append(j.forms[r], f)
	return f
}

// decide sets the attempt's Fate and Cause.
func (a *Attempt) decide(fate Fate, cause string) {
	for _, f := range *a.judged {
		if f.Fate == fate && f.Cause == cause {
			a.Form = f
			return
		}
	}
	a.Form = new(*a.Form)
	a.Fate, a.Cause, a.count, *a.judged = fate, cause, 0, append(*a.judged, a.Form)
}

func (j *judge) tally(f *Form) {
	if f.count++; f.count == 1 {
		j.tallied = append(j.tallied, f)
	}
}
