package cluster

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const (
	maxIndexFile = 1 << 20
	maxIndexes   = 64 << 20
	// maxIndexDepth is more than any builder nests.
	maxIndexDepth = 3
)

// Archive is a tar file of images, from docker save or in the OCI layout, which may be gzipped.
type Archive struct {
	Path   string
	images []archived
}

type archived struct {
	// name is what containerd calls the image once it is imported.
	name string
	// ids has the image's ID on each platform.
	ids []string
}

// ReadArchive finds the images of an archive.
func ReadArchive(path string) (*Archive, error) {
	a := &Archive{Path: path}
	var files indexFiles
	if err := a.open(files.read); err != nil {
		return nil, fmt.Errorf("the image archive %s: %w; give a tar file from `docker save`, or of an OCI layout", path, err)
	}
	// containerd too prefers the OCI index, where an archive has both.
	if files["oci-layout"] != nil {
		a.images = files.ociImages()
	} else {
		a.images = files.dockerImages()
	}
	if len(a.images) == 0 {
		return nil, fmt.Errorf("the image archive %s holds no image with a name; save one by its name and tag, as in `docker save -o FILE orders:v2`", path)
	}
	return a, nil
}

// Names lists the archive's images.
func (a *Archive) Names() (names []string) {
	for _, image := range a.images {
		names = append(names, image.name)
	}
	return names
}

// Has reports whether the archive holds the image that a pod names so.
func (a *Archive) Has(ref string) bool { return a.find(ref) != nil }

func (a *Archive) find(ref string) *archived {
	// Podman saves a short name under localhost/.
	for _, prefix := range []string{"", "localhost/"} {
		wanted := fullName(prefix + ref)
		if i := slices.IndexFunc(a.images, func(image archived) bool { return wanted != "" && fullName(image.name) == wanted }); i >= 0 {
			return &a.images[i]
		}
	}
	return nil
}

func (a *Archive) copyTo(out io.Writer) error {
	return a.open(func(in io.Reader) error { _, err := io.Copy(out, in); return err })
}

// open hands over a plain file as it is, so that the tar reader can seek past the layers.
func (a *Archive) open(use func(io.Reader) error) error {
	file, err := os.Open(a.Path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	if unzipped, err := gzip.NewReader(file); err == nil {
		return use(unzipped)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return errors.Unwrap(err)
	}
	return use(file)
}

// indexFiles has an archive's JSON files, by name.
type indexFiles map[string][]byte

func (files *indexFiles) read(in io.Reader) error {
	*files = indexFiles{}
	for archive, total := tar.NewReader(in), 0; total <= maxIndexes; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if header.Size > maxIndexFile {
			continue
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		if json.Valid(content) {
			(*files)[path.Clean(header.Name)], total = content, total+len(content)
		}
	}
	return fmt.Errorf("its indexes pass the limit of %d MiB", maxIndexes>>20)
}

func (files indexFiles) dockerImages() (images []archived) {
	var listed tarball.Manifest
	_ = json.Unmarshal(files["manifest.json"], &listed) // what cannot be read has no images
	for _, image := range listed {
		id, _, _ := v1.SHA256(strings.NewReader(string(files[path.Clean(image.Config)]))) // a string can be read
		for _, tag := range image.RepoTags {
			images = append(images, archived{fullName(tag), []string{id.String()}})
		}
	}
	return images
}

func (files indexFiles) ociImages() (images []archived) {
	var index v1.IndexManifest
	_ = json.Unmarshal(files["index.json"], &index) // what cannot be read has no images
	for _, image := range index.Manifests {
		name := cmp.Or(image.Annotations["io.containerd.image.name"], image.Annotations["org.opencontainers.image.ref.name"])
		// The second annotation may be a bare tag.
		if strings.ContainsAny(name, "/:") {
			images = append(images, archived{name, files.ids(image.Digest, maxIndexDepth)})
		}
	}
	return images
}

// ids follows an index to its manifests, and each of those to its configuration.
func (files indexFiles) ids(digest v1.Hash, depth int) (ids []string) {
	var blob struct {
		Config    *v1.Descriptor
		Manifests []v1.Descriptor
	}
	if depth == 0 || json.Unmarshal(files[path.Join("blobs", digest.Algorithm, digest.Hex)], &blob) != nil {
		return nil
	}
	if blob.Config != nil {
		return []string{blob.Config.Digest.String()}
	}
	for _, inner := range blob.Manifests {
		ids = append(ids, files.ids(inner.Digest, depth-1)...)
	}
	return ids
}
