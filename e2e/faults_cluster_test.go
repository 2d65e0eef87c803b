//go:build e2e && faults

package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"lastcall/cluster"
	"lastcall/fixtures"
)

const (
	making   = "Making the kind cluster"
	deleting = "Deleting the kind cluster"
	// Images are loaded while the control plane starts.
	starting = "Loading the image"
)

// ownCluster names a cluster that does not exist yet, and is deleted in the end.
func ownCluster(t *testing.T) fixtures.Cluster {
	own := fixtures.Cluster{Program: shared.Program, Name: "lastcall-faults"}
	t.Cleanup(func() {
		if said, err := exec.Command(own.Program, "cluster", "down", "--cluster", own.Name).CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, said)
		}
	})
	return own
}

func checkExists(t *testing.T, k fixtures.Cluster, want bool) {
	t.Helper()
	if got := slices.Contains(must(provider().List()), k.Name); got != want {
		t.Errorf("the cluster %s exists: %t", k.Name, got)
	}
}

func TestFaultsInterruptWhileTheClusterIsMade(t *testing.T) {
	app := onePod(t, "healthy")
	for _, c := range []struct {
		name, at string
		signal   syscall.Signal
		args     []string
		reports  []string
	}{
		{"run", starting, syscall.SIGTERM, []string{"run", "-f", app}, []string{"result.json"}},
		{"suite", starting, syscall.SIGINT, []string{"run", suiteOf(t, app, "first", "second")}, []string{"index.html"}},
		{"tune", making, syscall.SIGINT, []string{"tune", "-f", app}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			own := ownCluster(t)
			launch(t, own, c.args[0], c.args[1:]...).await(c.at).interrupt(c.signal, c.reports...)
			checkExists(t, own, false)
		})
	}
}

// twoAtOnce gives how many of two runs made the cluster, and how many deleted it.
func twoAtOnce(t *testing.T, on fixtures.Cluster) (made, deleted int) {
	app := onePod(t, "endpoint-removal-race")
	// The one that starts first ends first, and is the likelier to have made the cluster.
	for _, run := range []running{launch(t, on, "run", "-f", app), launch(t, on, "run", "-f", app, "--repeat", "2")} {
		run.ends(1, "endpoint-removal-race")
		made, deleted = made+strings.Count(run.Printed(), making), deleted+strings.Count(run.Printed(), deleting)
	}
	return made, deleted
}

func TestFaultsTwoRunsOnAClusterThatExists(t *testing.T) {
	if made, deleted := twoAtOnce(t, shared); made+deleted > 0 {
		t.Errorf("%d made it, and %d deleted it", made, deleted)
	}
	checkExists(t, shared, true)
}

func TestFaultsTwoRunsWithNoCluster(t *testing.T) {
	own := ownCluster(t)
	if made, deleted := twoAtOnce(t, own); made != 1 || deleted != 1 {
		t.Errorf("%d made it, and %d deleted it", made, deleted)
	}
	checkExists(t, own, false)
}

func TestFaultsTheClusterOfAKilledRunIsNotLeft(t *testing.T) {
	own, app := ownCluster(t), onePod(t, "healthy")
	first := launch(t, own, "run", "-f", app).await(starting)
	first.signal(syscall.SIGKILL)
	first.Status()

	second := launch(t, own, "run", "-f", app).await("left half made").await("Deploying")
	second.signal(syscall.SIGKILL)
	second.Status()
	checkExists(t, own, true)

	// It is as if that run had drained the node, and the user had then made a cluster of the same name.
	onControlPlane(own, nodeKubectl+"cordon $(uname -n) && "+nodeKubectl+"annotate node $(uname -n) "+cluster.CordonedBy+"="+second.namespace())
	onControlPlane(own, "mv /kind/lastcall-token /kind/aside")
	launch(t, own, "run", "-f", app).await("Uncordoning").await("Removing the namespace " + second.namespace()).await("Step 1").interrupt(syscall.SIGTERM)
	checkExists(t, own, true)

	onControlPlane(own, "mv /kind/aside /kind/lastcall-token")
	last := launch(t, own, "run", "-f", app).await("Deploying")
	// With cgroup v1, a container that is frozen as it starts would keep the node from ending.
	onControlPlane(own, `[ ! -d /sys/fs/cgroup/freezer ] || echo FROZEN >/sys/fs/cgroup/freezer$(sed -n 's/.*:freezer://p' /proc/$(pidof coredns)/cgroup)/freezer.state`)
	last.signal(syscall.SIGTERM)
	last.ends(3, deleting)
	checkExists(t, own, false)
}
