package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	"sigs.k8s.io/kind/pkg/cluster/nodes"
	"sigs.k8s.io/kind/pkg/cluster/nodeutils"
	kindexec "sigs.k8s.io/kind/pkg/exec"
)

// origin says whether a kind cluster is lastcall's to delete.
type origin string

const (
	// kept is the user's: made by other means, by `cluster up`, or with --keep.
	kept      origin = ""
	halfMade  origin = "half-made"
	temporary origin = "temporary"
)

// tokenFile, on each node, tells the cluster that a run made from a later one of the same name.
const tokenFile = "/kind/lastcall-token"

// tenancy is a run's share in a kind cluster: a shared lock, on a file that has the cluster's origin
// and token. So the last run out deletes a cluster that any of them made, even one that was killed.
type tenancy struct {
	file *os.File
	// token is that of the cluster that this run uses, if a run made it.
	token string
}

func join(ctx context.Context, name string) (*tenancy, error) {
	file, err := awaitLock(ctx, name+".users", unix.LOCK_SH)
	if err != nil {
		return nil, err
	}
	return &tenancy{file: file}, nil
}

func (t *tenancy) read() (o origin, token string) {
	_, _ = fmt.Fscan(io.NewSectionReader(t.file, 0, 256), &o, &token) // it is empty for a cluster that is kept
	return o, token
}

func (t *tenancy) write(o origin) error {
	if err := t.file.Truncate(0); err != nil || o == kept {
		return err
	}
	_, err := t.file.WriteAt(fmt.Appendln(nil, o, t.token), 0)
	return err
}

// begin must come before a cluster is made, and sign as soon as it has nodes.
func (t *tenancy) begin() error {
	t.token = rand.Text()
	return t.write(halfMade)
}

func (t *tenancy) sign(all []nodes.Node) error {
	for _, node := range all {
		if err := nodeutils.WriteFile(node, tokenFile, t.token); err != nil {
			return err
		}
	}
	return nil
}

// recognise gives the origin of a cluster that exists. In any doubt it is the user's.
func (t *tenancy) recognise(all []nodes.Node) origin {
	o, token := t.read()
	if o == kept || token == "" {
		return kept
	}
	// Nodes are signed before kind configures them, so one with neither file is no one's working cluster.
	const script = "cat " + tokenFile + " || test -e /kind/kubeadm.conf || echo bare"
	var found []string
	for _, node := range all {
		out, _ := kindexec.Output(node.Command("sh", "-c", script))
		found = append(found, strings.TrimSpace(string(out)))
	}
	if slices.Contains(found, token) || o == halfMade && slices.Contains(found, "bare") {
		t.token = token
		return o
	}
	return kept
}

func (t *tenancy) temporary() bool {
	if t == nil {
		return false
	}
	o, token := t.read()
	return o == temporary && token == t.token
}

// leave gives up the share. The last run to do so calls last, and no other can join meanwhile.
func (t *tenancy) leave(last func() error) error {
	defer t.file.Close()
	// Of two that leave at once, each lets go first, so that one of them finds itself alone.
	if alone := tryLock(t.file, unix.LOCK_UN) == nil && tryLock(t.file, unix.LOCK_EX) == nil; !alone {
		return nil
	}
	return last()
}
