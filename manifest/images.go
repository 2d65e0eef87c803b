package manifest

import (
	"slices"
	"strings"
)

// Images returns the image of every container, sorted and each once.
func (s Set) Images() []string {
	var images []string
	for _, o := range s {
		for _, c := range o.containers() {
			if image := at[string](c, "image"); image != "" {
				images = append(images, image)
			}
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// containers looks at any depth, so that it also finds the pod templates of custom resources.
func (o Object) containers() []fields {
	var found []fields
	walk(o.Object["spec"], func(m fields) {
		found = append(append(found, items(m, "initContainers")...), items(m, "containers")...)
	})
	return found
}

// useLocalImages keeps the kubelet from asking a registry for an image that was side-loaded.
func (a *adapter) useLocalImages(o Object) {
	for _, c := range o.containers() {
		image, policy := at[string](c, "image"), at[string](c, "imagePullPolicy")
		if !a.Local[image] {
			continue
		}
		c["imagePullPolicy"] = "IfNotPresent"
		if policy == "Always" || policy == "" && meansLatest(image) {
			a.say("Set imagePullPolicy to IfNotPresent for container %q of %s, since %s is a local image.", at[string](c, "name"), o.Ref(), image)
		}
	}
}

// meansLatest reports whether the pull policy of an image defaults to Always.
func meansLatest(image string) bool {
	name, digest, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], "@")
	_, tag, _ := strings.Cut(name, ":")
	return tag == "latest" || tag == "" && digest == ""
}
