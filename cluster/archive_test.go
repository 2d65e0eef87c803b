package cluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"pgregory.net/rapid"
)

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func dockerArchive(t *testing.T, tag string) []byte {
	var out bytes.Buffer
	ref, err := name.NewTag(tag)
	succeed(t, err, tarball.Write(ref, empty.Image, &out))
	return out.Bytes()
}

// ociArchive has the image inside an index of platforms.
func ociArchive(t *testing.T, tag string) []byte {
	var out bytes.Buffer
	dir, archive := t.TempDir(), tar.NewWriter(&out)
	written, err := layout.Write(dir, empty.Index)
	succeed(t, err, written.AppendIndex(mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: empty.Image}),
		layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": tag})), archive.AddFS(os.DirFS(dir)), archive.Close())
	return out.Bytes()
}

func readBytes(t *testing.T, content []byte) (*Archive, error) {
	path := filepath.Join(t.TempDir(), "images.tar")
	succeed(t, os.WriteFile(path, content, 0o600))
	return ReadArchive(path)
}

func TestReadArchive(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(dockerArchive(t, "orders:v2"))
	id, idErr := empty.Image.ConfigName()
	succeed(t, err, idErr, zipper.Close())
	for form, content := range map[string][]byte{
		"docker": dockerArchive(t, "orders:v2"), "podman": dockerArchive(t, "localhost/orders:v2"), "gzip": zipped.Bytes(),
		"OCI": ociArchive(t, "docker.io/library/orders:v2"),
	} {
		archive, err := readBytes(t, content)
		succeed(t, err)
		if !archive.Has("orders:v2") || archive.Has("orders") || !slices.Equal(archive.find("orders:v2").ids, []string{id.String()}) {
			t.Errorf("%s: got %v", form, archive.images)
		}
	}
}

func TestReadArchiveRefuses(t *testing.T) {
	for want, content := range map[string][]byte{"no image with a name": ociArchive(t, "v2"), "give a tar file": []byte("kind: Deployment")} {
		if _, err := readBytes(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestADamagedArchiveIsRefusedOrNamesAnImage(t *testing.T) {
	whole := ociArchive(t, "orders:v2")
	rapid.Check(t, func(r *rapid.T) {
		content := slices.Clone(whole[:rapid.IntRange(1, len(whole)).Draw(r, "length")])
		content[rapid.IntRange(0, len(content)-1).Draw(r, "at")] = rapid.Byte().Draw(r, "byte")
		if archive, err := readBytes(t, content); err == nil && len(archive.Names()) != 1 || err != nil && !strings.Contains(err.Error(), "images.tar") {
			r.Fatalf("got %v, %v", archive, err)
		}
	})
}
