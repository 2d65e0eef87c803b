package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	kind "sigs.k8s.io/kind/pkg/cluster"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

type kindCluster struct {
	name     string
	engine   engine
	provider *kind.Provider
	// nodes is empty if the cluster does not exist.
	nodes []nodes.Node
}

func findKind(ctx context.Context, name string) (*kindCluster, error) {
	engine, err := findEngine(ctx)
	if err != nil {
		return nil, err
	}
	k := &kindCluster{name: name, engine: engine, provider: engine.provider()}
	k.nodes, err = k.provider.ListInternalNodes(name)
	return k, explain(err)
}

func (k *kindCluster) node(name string) nodes.Node {
	if i := slices.IndexFunc(k.nodes, func(n nodes.Node) bool { return n.String() == name }); i >= 0 {
		return k.nodes[i]
	}
	return nil
}

func (k *kindCluster) holds(list []corev1.Node) bool {
	return !slices.ContainsFunc(list, func(n corev1.Node) bool { return k.node(n.Name) == nil })
}

func (c *Cluster) openKind(ctx context.Context) (err error) {
	if c.tenancy, err = join(ctx, c.options.Name); err != nil {
		return err
	}
	turn, err := awaitLock(ctx, c.options.Name, unix.LOCK_EX)
	if err != nil {
		return err
	}
	defer turn.Close()
	if c.kind, err = findKind(ctx, c.options.Name); err != nil {
		return err
	}
	if len(c.kind.nodes) == 0 {
		return c.makeKind(ctx)
	}
	origin := c.tenancy.recognise(c.kind.nodes)
	if origin == halfMade {
		c.say("Deleting the kind cluster " + c.options.Name + ", which an earlier run left half made")
		if err := c.kind.delete(); err != nil {
			return err
		}
		return c.makeKind(ctx)
	}
	if c.options.Keep {
		if err := c.tenancy.write(kept); err != nil {
			return err
		}
	}
	if err := c.connectKind(ctx); err != nil {
		return fmt.Errorf("the kind cluster %s exists but cannot be used; `lastcall cluster down` removes it: %w", c.options.Name, err)
	}
	c.clearLeftovers(ctx)
	return c.awaitNodes(ctx)
}

// makeKind leaves a cluster that takes pods, or nothing.
func (c *Cluster) makeKind(ctx context.Context) (err error) {
	c.say("Making the kind cluster " + c.options.Name)
	if err := c.tenancy.begin(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("making the kind cluster: %w", explain(err)), c.kind.delete())
		}
	}()
	if err := c.create(ctx); err != nil {
		return err
	}
	if err := c.connectKind(ctx); err != nil {
		return err
	}
	if c.options.Config != "" {
		// The configuration may leave either add-on out.
		if err := utilerrors.FilterOut(utilerrors.NewAggregate(favourKubeProxy(ctx, c.Client)), apierrors.IsNotFound); err != nil {
			return err
		}
	}
	if err := c.awaitNodes(ctx); err != nil {
		return err
	}
	if c.options.Keep {
		return c.tenancy.write(kept)
	}
	return c.tenancy.write(temporary)
}

func (k *kindCluster) kubeconfig() (*api.Config, error) {
	text, err := k.provider.KubeConfig(k.name, false)
	if err != nil {
		return nil, explain(err)
	}
	return clientcmd.Load([]byte(text))
}

func (c *Cluster) connectKind(ctx context.Context) error {
	kubeconfig, err := c.kind.kubeconfig()
	if err != nil {
		return err
	}
	return c.connect(ctx, kubeconfig)
}

// thaw is for a node that is about to be killed. With cgroup v1 the runtime freezes a container for a moment as
// it starts it. If the node dies just then, that container can never end, and the engine cannot remove the node.
const thaw = `cd /sys/fs/cgroup/freezer || exit
kill -STOP -1
for state in $(find . -path '*kubepods*' -name freezer.state); do echo THAWED >"$state"; done`

func (k *kindCluster) delete() error {
	// k.nodes is empty while the cluster is being made. A node that cannot run this has no containers.
	running, _ := k.provider.ListInternalNodes(k.name)
	for _, node := range running {
		_ = node.Command("sh", "-c", thaw).Run()
	}
	return explain(withScratchKubeconfig(func(path string) error {
		if k.provider.Delete(k.name, path) == nil {
			return nil
		}
		// Ctrl-C reaches the engine's command too, and the engine may still be at work on that.
		time.Sleep(2 * time.Second)
		return k.provider.Delete(k.name, path)
	}))
}

// Down deletes the kind cluster, and reports whether there was one.
func Down(ctx context.Context, name string) (bool, error) {
	k, err := findKind(ctx, name)
	if err != nil || len(k.nodes) == 0 {
		return false, err
	}
	return true, k.delete()
}

// withScratchKubeconfig gives kind a file to write, so that it leaves the user's alone.
func withScratchKubeconfig(use func(path string) error) error {
	dir, err := os.MkdirTemp("", "lastcall-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return use(filepath.Join(dir, "kubeconfig"))
}

// explain adds the end of a failed command's output, which kind's errors leave out.
func explain(err error) error {
	run := kindexec.RunErrorForError(err)
	if run == nil {
		return err
	}
	lines := strings.Split(strings.TrimSpace(string(run.Output)), "\n")
	summary, _, _ := strings.Cut(err.Error(), `command "`)
	return errors.New(summary + strings.Join(lines[max(0, len(lines)-4):], "\n"))
}

// HasNodeAccess reports whether OnNode works.
func (c *Cluster) HasNodeAccess() bool {
	return c.kind != nil
}

// OnNode runs a command on a kind node. The command's input stays open until ctx ends, and it must
// end with that input, as the engine does not pass signals on.
func (c *Cluster) OnNode(ctx context.Context, name string, out io.Writer, command ...string) error {
	node := c.kind.node(name)
	if node == nil {
		return fmt.Errorf("%s is not a node of the kind cluster", name)
	}
	in, keepOpen, err := os.Pipe()
	if err != nil {
		return err
	}
	defer in.Close()
	defer keepOpen.Close()
	defer context.AfterFunc(ctx, func() { _ = keepOpen.Close() })()
	return explain(node.Command(command[0], command[1:]...).SetStdin(in).SetStdout(out).Run())
}
