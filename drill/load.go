package drill

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/netip"
	"slices"
	"sync"
	"time"

	"lastcall/agent"
	"lastcall/loadgen"
	"lastcall/loadgen/protocol"
	"lastcall/timeline"
)

// interruptedWait is how long the last records are waited for after an interrupt.
const interruptedWait = 2500 * time.Millisecond

func (d *Drill) startLoad(ctx context.Context, a *agents) error {
	select {
	case <-a.ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	if a.err != nil {
		return a.err
	}
	pods := d.stage.Pods()
	if err := cmp.Or(d.plan.checkScale(len(pods)), d.checkMachines(a.senders, pods)); err != nil {
		return err
	}
	target := protocol.Target{Host: host(d.plan.target), TLS: d.plan.TLS, ServerName: d.plan.ServerName}
	start := agent.Start{Token: rand.Text(), Plan: loadgen.Plan{
		Classes: share(d.plan.Classes, len(a.senders)), Target: target, SenderCount: len(a.senders),
		Drain: &loadgen.DrainPlan{DrainCheck: *d.setup.DrainCheck, Target: target, HasRealUsers: d.namespace.Attached},
	}}
	route := d.routeToService
	if d.plan.URL != "" {
		route = d.routeToProxy
	} else if d.plan.Registry != nil {
		route = d.routeByRegistry
	}
	if err := route(ctx, a, &start); err != nil {
		return err
	}
	d.observer.FollowWork(d.plan.Work)
	for _, s := range a.senders {
		d.setup.Senders = append(d.setup.Senders, timeline.Sender{Node: s.Node, Offset: s.Clock.Offset, Within: s.Clock.Within})
		start.Offset = s.Clock.Offset
		_ = s.Send(agent.Command{Start: &start}) // a link that has ended shows as the end of its reports
		start.Plan.Second, start.Registry = true, nil
	}
	d.recordSetup()
	d.followLoad(a)
	if err := d.awaitRegistry(ctx); err != nil {
		return err
	}
	d.sendBackends()
	d.traffic.startedAt = d.now()
	tell(a.senders, agent.Command{Go: true})
	go func() {
		for {
			select {
			case <-d.observer.Changed:
				d.sendBackends()
				if delayer := d.dependencyDelayer.Load(); delayer != nil {
					delayer.scheduleDeleted(ctx, d.observer.Pods())
				}
			case <-d.traffic.ended:
				return
			}
		}
	}()
	return nil
}

// followLoad records what the agents report. The watchers are stopped last, as the senders need them.
func (d *Drill) followLoad(a *agents) {
	t := newTraffic(d.plan.Classes, d.setup.Senders, d.plan.URL != "")
	d.traffic = t
	var senders, watchers sync.WaitGroup
	for i, sender := range a.senders {
		feed := d.newFeed(i, sender)
		senders.Go(func() {
			within, err := feed.run()
			t.end(i, within, err)
		})
	}
	for _, watcher := range a.watchers {
		watchers.Go(func() {
			t.fail(hear(watcher, func(report agent.Report) {
				for _, record := range report.Records {
					d.recorder.add(record)
				}
			}))
		})
	}
	go func() {
		defer close(t.ended)
		senders.Wait()
		tell(a.watchers, agent.Command{Stop: true})
		watchers.Wait()
	}()
}

func (d *Drill) sendBackends() {
	backends := agent.Backends{At: d.now()}
	for _, p := range slices.Concat(d.observer.Pods(), d.observer.Departed(d.now()-d.setup.RoutingLag)) {
		ip, err := netip.ParseAddr(p.IP)
		if !p.Backend || err != nil || p.Port == 0 {
			continue
		}
		backend := loadgen.Backend{Name: p.Name, Address: netip.AddrPortFrom(ip, uint16(p.Port)), Listed: p.Listed, Stopping: p.Deleted()}
		backend.UnlistedAt, backend.StoppingAt, backend.StopTiming = p.UnlistedAt, p.DeletedAt, computeStopTiming(p)
		backends.List = append(backends.List, backend)
	}
	tell(d.agents.senders, agent.Command{Backends: &backends})
}

// stopLoad returns when every attempt has been recorded, or the recording says that some were not.
func (d *Drill) stopLoad() error {
	t := d.traffic
	if t == nil {
		return nil
	}
	tell(d.agents.senders, agent.Command{Stop: true})
	if err := t.failure(); err != nil {
		return err
	}
	for interrupted, giveUp := d.agents.interrupted, time.After(silenceLimit); ; {
		select {
		case <-t.ended:
			d.setup.Senders = t.clocks()
			d.recordSetup()
			return t.failure()
		case <-interrupted:
			interrupted, giveUp = nil, time.After(interruptedWait)
		case <-giveUp:
			d.recorder.add(timeline.Record{Event: &timeline.Event{
				At: d.now(), Kind: timeline.Blind, Source: timeline.Source(agent.Sender), Text: "its last records did not arrive",
			}})
			return nil
		}
	}
}
