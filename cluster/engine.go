package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	kind "sigs.k8s.io/kind/pkg/cluster"
)

// engine is the command of the local container engine.
type engine string

const (
	docker engine = "docker"
	podman engine = "podman"
)

// findEngine gives the first engine that answers. kind's own check is only that a client is installed.
func findEngine(ctx context.Context) (engine, error) {
	candidates := []engine{docker, podman}
	if chosen := engine(os.Getenv("KIND_EXPERIMENTAL_PROVIDER")); chosen == docker || chosen == podman {
		candidates = []engine{chosen}
	}
	why := "neither docker nor podman is on the PATH"
	for _, e := range candidates {
		ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
		_, err := e.output(ctx, "ps", "--quiet", "--last", "1")
		cancel()
		if err == nil {
			// Podman can be installed under the name docker.
			if version, _ := e.output(context.WithoutCancel(ctx), "--version"); !strings.HasPrefix(version, "podman") || e == podman {
				return e, nil
			}
		} else if !errors.Is(err, exec.ErrNotFound) {
			why = err.Error()
		}
	}
	return "", fmt.Errorf("no container engine: start Docker or Podman, or name a cluster with --context (%s)", why)
}

func (e engine) provider(options ...kind.ProviderOption) *kind.Provider {
	if e == podman {
		return kind.NewProvider(append(options, kind.ProviderWithPodman())...)
	}
	return kind.NewProvider(append(options, kind.ProviderWithDocker())...)
}

func (e engine) output(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, string(e), args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %s", e, args[0], bytes.TrimSpace(exit.Stderr))
	}
	return string(bytes.TrimSpace(out)), err
}

// imageID is empty if the engine does not have the image.
func (e engine) imageID(ctx context.Context, image string) string {
	id, err := e.output(ctx, "image", "inspect", "--format", "{{.Id}}", "--", image)
	if err != nil {
		return ""
	}
	return "sha256:" + strings.TrimPrefix(id, "sha256:")
}
