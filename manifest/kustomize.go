package manifest

import (
	"bytes"
	"errors"
	"regexp"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"lastcall/secret"
)

// quotedInput starts where kustomize prints an object, a patch or a generator's literals, which may be a Secret's.
var quotedInput = regexp.MustCompile(`(?s)(\{|map\[|\n|literal sources? |\[patch: ).*`)

// kustomization builds a directory as kubectl kustomize does.
func (r *reader) kustomization(dir string) {
	options, disk := krusty.MakeDefaultOptions(), &meteredDisk{FileSystem: filesys.MakeFsOnDisk()}
	options.Reorder = krusty.ReorderOptionUnspecified // kubectl's order, and so its lines
	var text []byte
	built, err := krusty.MakeKustomizer(options).Run(disk, dir)
	if err == nil {
		text, err = built.AsYaml()
	}
	switch {
	case disk.bytes > MaxBytes:
		r.fail(dir, errTooLarge)
	case err != nil:
		r.fail(dir, errors.New(secret.New().Scrub(quotedInput.ReplaceAllString(err.Error(), "... (`kubectl kustomize` shows the rest)"))))
	default:
		r.stream(unparsed{name: dir + " (built)"}, bytes.NewReader(text))
	}
}

// meteredDisk stops a build at the limit, as its time grows with the square of the objects.
type meteredDisk struct {
	filesys.FileSystem
	bytes int
}

func (d *meteredDisk) ReadFile(path string) ([]byte, error) {
	data, err := d.FileSystem.ReadFile(path)
	if d.bytes += len(data); d.bytes > MaxBytes {
		return nil, errTooLarge
	}
	return data, err
}
