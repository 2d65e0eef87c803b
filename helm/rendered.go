package helm

import (
	"bytes"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"lastcall/manifest"
)

// templateAnnotation is where Helm tells a post-renderer which template made an object.
const templateAnnotation = "postrenderer.helm.sh/postrender-filename"

type postRenderer func(*bytes.Buffer) (*bytes.Buffer, error)

func (run postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) { return run(rendered) }

// byTemplate splits what a post-renderer is given, so that an error can name the template.
func (c Chart) byTemplate(rendered *bytes.Buffer) (texts []manifest.Text, _ error) {
	objects, err := kio.ParseAll(rendered.String())
	if err != nil {
		return nil, err
	}
	var content strings.Builder
	for _, object := range objects {
		name := c.place(object.GetAnnotations()[templateAnnotation]) + " (rendered)"
		if err := object.PipeE(yaml.ClearAnnotation(templateAnnotation)); err != nil {
			return nil, err
		}
		document, err := kio.StringAll([]*yaml.RNode{object})
		if err != nil {
			return nil, err
		}
		if len(texts) > 0 && texts[len(texts)-1].Name == name {
			content.WriteString("---\n")
		} else {
			content.Reset()
			texts = append(texts, manifest.Text{Name: name, Released: true})
		}
		content.WriteString(document)
		texts[len(texts)-1].Content = content.String()
	}
	return texts, nil
}

// place turns Helm's name for a file, which starts with the chart's name, into the user's.
func (c Chart) place(name string) string {
	_, inside, _ := strings.Cut(name, "/")
	return filepath.Join(c.Path, inside)
}
