package lint

import (
	"cmp"
	"fmt"
	"strings"

	"lastcall/manifest"
)

const misplacedField = "misplaced-field"

func strayFields(o manifest.Object) (faults []fault) {
	for _, stray := range o.Strays() {
		parent := strings.TrimSuffix(strings.TrimSuffix(stray.Path, stray.Name), ".")
		faults = append(faults, fault{
			rule:    misplacedField,
			path:    stray.Path,
			message: fmt.Sprintf("There is no field %q in %s, so Kubernetes refuses the object or drops the field.", stray.Name, placeName(parent)),
			fix:     rehome(stray),
			certain: true,
		})
	}
	return faults
}

func rehome(stray manifest.Stray) string {
	const mostHomes = 3
	switch {
	case stray.Spelling != "":
		return fmt.Sprintf("Spell it %s.", stray.Spelling)
	case len(stray.Homes) == 0 || len(stray.Homes) > mostHomes:
		return "Check its spelling and indentation, or remove it."
	}
	var homes []string
	for _, home := range stray.Homes {
		homes = append(homes, placeName(home))
	}
	return fmt.Sprintf("Move it to %s.", strings.Join(homes, " or "))
}

func placeName(path string) string { return cmp.Or(path, "the top level") }

// graceUnderReadiness finds a field that the schema has and the API server's validation forbids.
func graceUnderReadiness(_ *workload, c container) *fault {
	if c.ReadinessProbe == nil || c.ReadinessProbe.TerminationGracePeriodSeconds == nil {
		return nil
	}
	return &fault{
		path:    c.path + ".readinessProbe.terminationGracePeriodSeconds",
		message: "A readinessProbe may not have terminationGracePeriodSeconds, so Kubernetes refuses the object.",
		fix:     "Move it to " + podPath + ".",
		certain: true,
	}
}
