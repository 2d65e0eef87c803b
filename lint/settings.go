package lint

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"lastcall/manifest"
)

// setting is text that configures a container: an argument, or NAME=value for a variable or a file.
type setting struct {
	text string
	in   manifest.Object
	path string
}

// settings returns those of a container, the ones that override others first.
func (w *workload) settings(c container) []setting {
	var all []setting
	for i, arg := range c.Args {
		all = append(all, setting{arg, w.Object, fmt.Sprintf("%s.args[%d]", c.path, i)})
	}
	for i, word := range c.Command {
		all = append(all, setting{word, w.Object, fmt.Sprintf("%s.command[%d]", c.path, i)})
	}
	for i, env := range slices.Backward(c.Env) {
		if env.ValueFrom != nil && env.ValueFrom.ConfigMapKeyRef != nil {
			ref := env.ValueFrom.ConfigMapKeyRef
			_, data := w.relations.ConfigMap(w.Object, ref.Name)
			env.Value = data[ref.Key]
		}
		all = append(all, setting{env.Name + "=" + env.Value, w.Object, fmt.Sprintf("%s.env[%d]", c.path, i)})
	}
	for _, name := range w.configMaps(c) {
		configMap, data := w.relations.ConfigMap(w.Object, name)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			all = append(all, setting{key + "=" + data[key], configMap, "data." + key})
		}
	}
	return all
}

// configMaps names those that a container reads whole.
func (w *workload) configMaps(c container) (names []string) {
	for _, from := range slices.Backward(c.EnvFrom) {
		if from.ConfigMapRef != nil {
			names = append(names, from.ConfigMapRef.Name)
		}
	}
	for _, volume := range w.pod.Volumes {
		if !slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name }) {
			continue
		}
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
		if volume.Projected != nil {
			for _, source := range volume.Projected.Sources {
				if source.ConfigMap != nil {
					names = append(names, source.ConfigMap.Name)
				}
			}
		}
	}
	return names
}
