package scenarios

var upgradeKeys = scenarioKeys.only("manifests", "kustomize", "chart", "values", "set")

var outageKeys = keys{
	{"workload", aWord, "The dependency to take away."},
	{"for", aDuration, "For how long. The default is 10s."},
}

// stepSchema allows KIND for the kinds that need no argument, and {KIND: ARGUMENT} for all.
func stepSchema() form {
	var bare []StepKind
	var forms []form
	for _, kind := range sortedKeys(stepForms) {
		step := stepForms[kind]
		argument := step.argument
		if step.example == "" {
			bare, argument = append(bare, kind), aNull
			if step.argument != nil {
				argument = anyOf(step.argument, aNull)
			}
		}
		mapping := keys{{string(kind), argument, step.about}}
		if kind == Image {
			mapping = append(mapping, key{"container", aWord, "The container to give the image, if the pod has several."})
		}
		forms = append(forms, mapping.mapping(string(kind)))
	}
	return anyOf(append(forms, aChoice(bare...))...)
}
