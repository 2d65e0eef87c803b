package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"

	"lastcall/agent/image"
)

// SideLoad copies to every kind node each of the images that an archive or else the local engine has,
// unless that very image is there already. It returns the set of those images.
func (c *Cluster) SideLoad(ctx context.Context, images []string, archives []*Archive) (map[string]bool, error) {
	local := map[string]bool{}
	if c.kind == nil && len(archives) > 0 {
		return nil, fmt.Errorf("images cannot be side-loaded into this cluster: push those of %s to a registry that it can reach", archives[0].Path)
	} else if c.kind == nil {
		return local, nil
	}
	for _, ref := range images {
		// An archive does not carry the registry's digest, and a pull by digest gets the right image anyway.
		if local[ref] || strings.Contains(ref, "@") {
			continue
		}
		if i := slices.IndexFunc(archives, func(a *Archive) bool { return a.Has(ref) }); i >= 0 {
			if err := c.loadArchived(archives[i], ref); err != nil {
				return nil, err
			}
			local[ref] = true
			continue
		}
		id := c.kind.engine.imageID(ctx, ref)
		if id == "" {
			continue
		}
		local[ref] = true
		err := c.load(ref, func(has string) bool { return has == id }, func(node nodes.Node) error {
			c.say("Loading the image " + ref + " into " + node.String())
			return c.kind.copyImage(ctx, node, ref, id)
		})
		if err != nil {
			return nil, err
		}
	}
	return local, ctx.Err()
}

func (k *kindCluster) copyImage(ctx context.Context, node nodes.Node, ref, id string) error {
	err := importImage(node, func(out io.Writer) error {
		save := exec.CommandContext(ctx, string(k.engine), "save", "--", ref)
		save.Stdout = out
		return save.Run()
	})
	if err != nil || k.engine != podman {
		return err
	}
	// Podman saves a short name under localhost/, where the kubelet does not look.
	return nodeutils.ReTagImage(node, id, fullName(ref))
}

// fullName spells an image's name as the kubelet does. It is empty for what is not a name with a tag.
func fullName(ref string) string {
	tag, err := name.NewTag(ref)
	if err != nil {
		return ""
	}
	return strings.Replace(tag.Name(), name.DefaultRegistry+"/", "docker.io/", 1)
}

func (c *Cluster) loadArchived(archive *Archive, ref string) error {
	image := archive.find(ref)
	return c.load(ref, func(has string) bool { return slices.Contains(image.ids, has) }, func(node nodes.Node) error {
		c.say("Loading the image " + ref + " from " + archive.Path + " into " + node.String())
		if err := importImage(node, archive.copyTo); err != nil || image.name == fullName(ref) {
			return err
		}
		return nodeutils.ReTagImage(node, image.name, fullName(ref))
	})
}

// LoadAgent pushes the agent's image if there is a registry for it, or else puts it on every kind node. It returns its name.
func (c *Cluster) LoadAgent(ctx context.Context) (string, error) {
	if c.options.AgentRegistry != "" {
		return c.pushAgent(ctx)
	}
	if c.kind == nil {
		return "", errors.New("the agent's image cannot be side-loaded into this cluster: " +
			"name a repository that it can pull from with --agent-registry, or an image that is there with --agent-image")
	}
	agent, err := image.New(ctx, c.Nodes[0].Status.NodeInfo.Architecture)
	if err != nil {
		return "", err
	}
	return agent.Name, c.load(agent.Name, func(has string) bool { return has != "" }, func(node nodes.Node) error {
		return importImage(node, agent.Save)
	})
}

// load calls put for each node whose ID for the image is not current.
func (c *Cluster) load(ref string, current func(id string) bool, put func(nodes.Node) error) error {
	lacks := func(node nodes.Node) bool {
		id, _ := nodeutils.ImageID(node, ref) // it fails if there is no such image
		return !current(id)
	}
	var group errgroup.Group
	for _, node := range c.kind.nodes {
		group.Go(func() error {
			if !lacks(node) {
				return nil
			}
			unlock, err := lock(node.String())
			if err != nil {
				return err
			}
			defer unlock()
			if !lacks(node) {
				return nil
			}
			return put(node)
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("loading the image %s: %w", ref, explain(err))
	}
	return nil
}

func importImage(node nodes.Node, save func(io.Writer) error) error {
	archive, out := io.Pipe()
	defer archive.Close()
	go func() { out.CloseWithError(save(out)) }()
	return nodeutils.LoadImageArchive(node, archive)
}
