// Package image puts the agent's container image together, with no registry and no Dockerfile.
package image

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

const program = "lastcall-agent"

// Image is the agent for one architecture.
type Image struct {
	// Name changes whenever the agent does.
	Name   string
	arch   string
	binary []byte
}

// New finds or compiles the agent for Linux on arch, which is a value of GOARCH.
func New(ctx context.Context, arch string) (*Image, error) {
	binary, err := binaryFor(ctx, arch)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(binary)
	return &Image{Name: fmt.Sprintf("lastcall.invalid/agent:%x", sum[:8]), arch: arch, binary: binary}, nil
}

// Save writes the archive that docker save would.
func (i *Image) Save(out io.Writer) error {
	image, err := i.assemble()
	if err != nil {
		return err
	}
	tag, err := name.NewTag(i.Name)
	if err != nil {
		return err
	}
	return tarball.Write(tag, image, out)
}

func (i *Image) assemble() (v1.Image, error) {
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	err := archive.WriteHeader(&tar.Header{Name: program, Mode: 0o755, Size: int64(len(i.binary))})
	_, writeErr := archive.Write(i.binary)
	if err := errors.Join(err, writeErr, archive.Close()); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(files.Bytes())), nil
	}, tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: i.arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/" + program}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
