package scenarios

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// stepForm is how a kind of step is written.
type stepForm struct {
	about string
	// example shows the argument of a kind that must have one.
	example string
	// argument is the shape of what read takes, for a kind that may have one.
	argument form
	read     func(r *reader, argument value, step *Step)
	// needsWorkload marks a kind that changes the workload, and so cannot work from a selector.
	needsWorkload bool
	// revises marks a kind that can leave a revision to roll back to.
	revises bool
}

var stepForms = map[StepKind]stepForm{
	Restart: {about: "A rolling restart.", needsWorkload: true, revises: true},
	Image:   {about: "Rolls out this image.", example: "orders:v2", argument: aWord, read: readImage, needsWorkload: true, revises: true},
	Upgrade: {
		about: "Applies manifests, or upgrades the chart.", example: "next.yaml", revises: true,
		argument: anyOf(listOf(aPath), upgradeKeys.mapping()), read: readUpgrade,
	},
	Rollback: {about: "Returns to the revision before.", needsWorkload: true},
	Delete:   {about: "Deletes this many pods.", argument: anInteger(1, maxPods), read: readPods},
	Evict:    {about: "Evicts this many pods.", argument: anInteger(1, maxPods), read: readPods},
	Drain:    {about: "Drains this node.", argument: aWord, read: func(r *reader, v value, s *Step) { s.Node = r.word(v) }},
	Scale: {
		about: "Scales to this many pods.", example: "2", needsWorkload: true,
		argument: anInteger(1, maxPods), read: func(r *reader, v value, s *Step) { s.Replicas = r.integer(v, 1, maxPods) },
	},
	Kill: {about: "Kills this many pods, with no grace.", argument: anInteger(1, maxPods), read: readPods},
	Outage: {
		about: "Takes a dependency away.", example: "{workload: db, for: 10s}",
		argument: anyOf(aWord, outageKeys.mapping("workload")), read: readOutage,
	},
	Command: {
		about: "Runs a program in the scenario's folder.", example: "./deploy.sh", revises: true,
		argument: aCommand, read: func(r *reader, v value, s *Step) { s.Command = r.command(v) },
	},
}

func (r *reader) steps(v value) (steps []Step) {
	revised := false
	for _, item := range r.listUpTo(v, maxSteps) {
		step := r.step(item)
		if step.Kind == Rollback && !revised {
			r.fail(item, "nothing to roll back to: put a restart, image, upgrade or command step first")
		}
		revised = revised || step.Kind == "" || stepForms[step.Kind].revises
		steps = append(steps, step)
	}
	return steps
}

// step reads KIND or {KIND: ARGUMENT}. It returns no kind for what it cannot read.
func (r *reader) step(v value) (step Step) {
	head := entry{name: v}
	var container value
	if v.Kind == yaml.MappingNode {
		entries := r.entries(v)
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.name.Value == "container" }); i >= 0 {
			container = entries[i].value
			entries = slices.Delete(entries, i, i+1)
		}
		if len(entries) != 1 {
			r.failStepKeys(v, entries)
			return step
		}
		head = entries[0]
	}
	step.Kind = parsed(r, head.name, func(text string) (StepKind, error) { return choose("step", text, sortedKeys(stepForms)) })
	if step.Kind == "" {
		return step
	}
	step.Container = r.word(container)
	if container.given() && step.Kind != Image {
		r.fail(container, "applies only to an image step")
	}
	argument, form := head.value, stepForms[step.Kind]
	switch {
	case !argument.given() || argument.null() || argument.Kind != yaml.ScalarNode && len(argument.Content) == 0:
		if form.example != "" {
			r.fail(v, "%s needs a value, as in {%[1]s: %s}", step.Kind, form.example)
		}
	case form.read == nil:
		r.fail(argument, "takes no value: write - %s", step.Kind)
	default:
		form.read(r, argument, &step)
	}
	return step
}

func (r *reader) failStepKeys(v value, entries []entry) {
	keys := append(sortedKeys(stepForms), "container")
	for _, e := range entries {
		if _, err := choose("key", e.name.Value, keys); !r.check(e.name, err) {
			return
		}
	}
	r.fail(v, "a step is one disruption: start each with its own -")
}

func readImage(r *reader, v value, s *Step) {
	if v.Kind == yaml.MappingNode {
		r.fail(v, "write it as {image: orders:v2, container: app}")
		return
	}
	s.Image = r.word(v)
}

func readUpgrade(r *reader, v value, s *Step) {
	if v.Kind != yaml.MappingNode {
		s.Manifests = each(r.list(v), r.path)
		return
	}
	f := r.fields(v, upgradeKeys)
	s.Manifests, s.Kustomize, s.Chart = each(r.list(f["manifests"]), r.path), each(r.list(f["kustomize"]), r.path), r.chart(f)
	switch files := len(s.Manifests)+len(s.Kustomize) > 0; {
	case files && s.Chart.Given():
		r.fail(v, "change the chart or apply manifests, not both: make two steps")
	case !files && !s.Chart.Given() && len(f) == len(v.Content)/2:
		r.fail(v, "needs something to change, as in {set: {image.tag: v2}}")
	}
}

func readPods(r *reader, v value, s *Step) { s.Pods = r.integer(v, 1, maxPods) }

func readOutage(r *reader, v value, s *Step) {
	if v.Kind == yaml.ScalarNode {
		s.Dependency = r.word(v)
		return
	}
	f := r.fields(v, outageKeys)
	if !f["workload"].given() {
		r.fail(v, "needs the workload to take away, as in {workload: db, for: 10s}")
	}
	s.Dependency, s.For = r.word(f["workload"]), r.timeLimit(f["for"])
}

// command reads a list of words, or splits a string into them.
func (r *reader) command(v value) (words []string) {
	if v.Kind == yaml.SequenceNode {
		words = each(r.list(v), r.text)
	} else {
		var err error
		if words, err = splitWords(r.text(v)); !r.check(v, err) {
			return nil
		}
	}
	if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
		r.fail(v, "needs a program to run")
	}
	return words
}
