package cluster

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"strconv"
	"sync"
	"time"
)

//go:embed delay.sh
var delayScript string

// DependencyDelay delays what one pod receives from its dependencies.
type DependencyDelay struct {
	Node, ContainerID string
	// Server is the pod's own address. Its clients' connections are not delayed.
	Server   netip.AddrPort
	Duration time.Duration
	// OnStart is called when it starts.
	OnStart func()
}

// Apply returns when the delay has ended. The node ends it by itself, even if lastcall is killed.
func (d DependencyDelay) Apply(ctx context.Context, c *Cluster) error {
	iptables := "iptables"
	if d.Server.Addr().Is6() {
		iptables = "ip6tables"
	}
	return c.OnNode(ctx, d.Node, notifyingWriter(sync.OnceFunc(d.OnStart)), "sh", "-c", delayScript,
		d.ContainerID, iptables, strconv.Itoa(int(d.Server.Port())), fmt.Sprint(d.Duration.Seconds()))
}

// notifyingWriter discards what is written, and calls itself at each write.
type notifyingWriter func()

func (notify notifyingWriter) Write(p []byte) (int, error) {
	notify()
	return len(p), nil
}
