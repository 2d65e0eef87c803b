package image

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Repository reads a repository's name. It must name its registry, so that nothing goes to a public one by accident.
func Repository(text string) (name.Repository, error) {
	repository, err := name.NewRepository(text, name.WithDefaultRegistry(""))
	if err != nil || repository.RegistryStr() == "" {
		return repository, fmt.Errorf("%q is not a repository: give its registry and no tag, as in registry.example/team/lastcall-agent", text)
	}
	return repository, nil
}

// Push uploads the agent, for arch and for each architecture that is built in, with the user's Docker login.
// It returns the image's name, whose tag changes whenever the agent does.
func Push(ctx context.Context, to, arch string) (string, error) {
	repository, err := Repository(to)
	if err != nil {
		return "", err
	}
	arches := []string{arch}
	builtIn, _ := embedded.ReadDir("embedded") // a plain build has none
	for _, file := range builtIn {
		arches = append(arches, file.Name())
	}
	index := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	for _, arch := range slices.Compact(slices.Sorted(slices.Values(arches))) {
		agent, err := New(ctx, arch)
		if err != nil {
			return "", err
		}
		image, err := agent.assemble()
		if err != nil {
			return "", err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Platform: &v1.Platform{OS: "linux", Architecture: arch}})
	}
	digest, err := index.Digest()
	if err != nil {
		return "", err
	}
	tag := repository.Tag(digest.Hex[:16])
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", fmt.Errorf("pushing the agent's image to %s (`docker login %s` gives the credentials): %w", to, repository.RegistryStr(), err)
	}
	return tag.Name(), nil
}

// Login gives a Docker configuration that holds the user's login to the registry of an image, and no other.
func Login(ctx context.Context, image string) ([]byte, error) {
	ref, err := name.ParseReference(image)
	if err != nil {
		return nil, err
	}
	registry := ref.Context().RegistryStr()
	found, err := authn.Resolve(ctx, authn.DefaultKeychain, ref.Context())
	if err != nil {
		return nil, err
	}
	login, err := authn.Authorization(ctx, found)
	if err != nil {
		return nil, err
	}
	// The kubelet reads no identity token, and the registries that issue one take it as the password.
	password := cmp.Or(login.Password, login.IdentityToken)
	if password == "" {
		return nil, fmt.Errorf("there is no login to %s: run `docker login %s`", registry, registry)
	}
	return json.Marshal(map[string]any{"auths": map[string]authn.AuthConfig{registry: {Username: login.Username, Password: password}}})
}
