package drill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/manifest"
)

// assumedLag stands in for kube-proxy, or a client's cache, where the load dials pods and no lag is given.
const assumedLag = time.Second

// routeToService sends through kube-proxy where a watcher can say which pod that chose, and else dials the pods.
func (d *Drill) routeToService(ctx context.Context, a *agents, start *agent.Start) (err error) {
	plan := &start.Plan
	if a.watchers != nil {
		if plan.Service, err = d.address(ctx, d.plan.target); err != nil {
			return err
		}
		a.watcherErr = startWatchers(ctx, a.watchers, func(i int) agent.Watch {
			return agent.Watch{Sender: a.senders[i].IP, Service: plan.Service.Addr(), Token: start.Token}
		})
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if a.watcherErr != nil {
		d.say("Dialling pods in place of the Service, as the node's connections cannot be watched: %v", a.watcherErr)
		plan.Service, a.watchers = netip.AddrPort{}, nil
	}
	if !plan.Service.IsValid() {
		plan.Lag = cmp.Or(d.plan.RoutingLag, assumedLag)
		d.setup.Direct, d.setup.RoutingLag = true, plan.Lag
	}
	return nil
}

// routeToProxy sends to a proxy, with a watcher beside each pod that could be one. Only their connections
// show that the load reaches the workload at all.
func (d *Drill) routeToProxy(ctx context.Context, a *agents, start *agent.Start) (err error) {
	plan := &start.Plan
	plan.Target.Host, plan.Target.TLS = host(d.plan.gateway), d.plan.TLS || d.plan.Gateway().TLS
	plan.Lag = assumedLag
	if plan.Proxy, err = d.address(ctx, d.plan.gateway); err != nil {
		return err
	}
	byNode := map[string][]netip.Addr{}
	for _, p := range d.observer.Pods() {
		if ip, err := netip.ParseAddr(p.Object.Status.PodIP); err == nil && !p.Backend && !p.Object.Spec.HostNetwork {
			byNode[p.Object.Spec.NodeName] = append(byNode[p.Object.Spec.NodeName], ip)
		}
	}
	nodes := slices.Collect(maps.Keys(byNode))
	if a.watchers, err = d.startOn(nodes, agent.Watcher); err == nil {
		err = startWatchers(ctx, a.watchers, func(i int) agent.Watch {
			return agent.Watch{Sender: a.senders[0].IP, Proxies: byNode[nodes[i]], Token: start.Token}
		})
	}
	if err != nil {
		return fmt.Errorf("the proxy's connections cannot be watched, so nothing would show that it reaches the pods: %w", err)
	}
	return nil
}

func (d *Drill) address(ctx context.Context, target manifest.Target) (netip.AddrPort, error) {
	service, err := d.namespace.Client.CoreV1().Services(d.namespace.Name).Get(ctx, target.Service.GetName(), metav1.GetOptions{})
	if err != nil {
		return netip.AddrPort{}, err
	}
	ip, err := netip.ParseAddr(service.Spec.ClusterIP)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("the Service %s has no cluster IP", service.Name)
	}
	return netip.AddrPortFrom(ip, uint16(target.Port.Port)), nil
}

// host is what a client in the namespace would call a Service.
func host(target manifest.Target) string {
	if port := int(target.Port.Port); port != 80 && port != 443 {
		return net.JoinHostPort(target.Service.GetName(), strconv.Itoa(port))
	}
	return target.Service.GetName()
}

func startWatchers(ctx context.Context, watchers []*cluster.Agent, job func(int) agent.Watch) error {
	for i, watcher := range watchers {
		watch := job(i)
		watch.Offset = watcher.Clock.Offset
		if err := watcher.Send(agent.Command{Watch: &watch}); err != nil {
			return err
		}
	}
	for _, watcher := range watchers {
		select {
		case report := <-watcher.Reports:
			if !report.Watching {
				return cmp.Or(watcher.Err(), errors.New(report.Problem))
			}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
