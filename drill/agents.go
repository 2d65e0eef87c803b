package drill

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"lastcall/agent"
	"lastcall/cluster"
	"lastcall/scenarios"
)

// agents are on their way up. Their fields are set once ready is closed.
type agents struct {
	ready chan struct{}
	// lasting outlives an interrupt, so that the last records still arrive.
	lasting     context.Context
	interrupted <-chan struct{}
	image       string
	// Through a Service, each sender has the watcher in the same place.
	senders, watchers []*cluster.Agent
	err, watcherErr   error
}

func (d *Drill) startAgents(ctx context.Context) *agents {
	a := &agents{ready: make(chan struct{}), interrupted: ctx.Done()}
	a.lasting, d.dismiss = context.WithCancel(context.WithoutCancel(ctx))
	d.agents = a
	go func() {
		defer close(a.ready)
		var nodes []string
		if nodes, a.err = d.namespace.SenderNodes(d.plan.senders(), d.plan.drains()); a.err != nil {
			return
		}
		if a.image, a.err = d.agentImage(a.lasting); a.err != nil {
			return
		}
		var starting sync.WaitGroup
		if !d.plan.target.Headless && d.plan.RoutingLag == 0 && d.plan.URL == "" && d.plan.Registry == nil {
			starting.Go(func() { a.watchers, a.watcherErr = d.startOn(nodes, agent.Watcher) })
		}
		a.senders, a.err = d.startOn(nodes, agent.Sender)
		starting.Wait()
	}()
	return a
}

func (d *Drill) agentImage(ctx context.Context) (string, error) {
	if d.options.AgentImage != "" {
		return d.options.AgentImage, nil
	}
	return d.namespace.LoadAgent(ctx)
}

// startOn starts an agent for each node, side by side.
func (d *Drill) startOn(nodes []string, role agent.Role) ([]*cluster.Agent, error) {
	started := make([]*cluster.Agent, len(nodes))
	var starting errgroup.Group
	for i, node := range nodes {
		starting.Go(func() (err error) {
			started[i], err = d.namespace.StartAgent(d.agents.lasting, d.plan.agents(), role, d.agents.image, node, d.now)
			return err
		})
	}
	if err := starting.Wait(); err != nil {
		return nil, err
	}
	return started, nil
}

func (p *Plan) drains() (nodes []string) {
	for _, step := range p.Steps {
		if step.Kind == scenarios.Drain {
			nodes = append(nodes, step.Node)
		}
	}
	return nodes
}

func (a *agents) failure() error {
	select {
	case <-a.ready:
		return a.err
	default:
		return nil
	}
}

// tell queues a command for some agents. A link that has ended shows as the end of its reports.
func tell(agents []*cluster.Agent, command agent.Command) {
	for _, a := range agents {
		_ = a.Send(command)
	}
}

// hear passes on an agent's reports up to its last, and gives an error unless it ended in order.
func hear(a *cluster.Agent, take func(agent.Report)) error {
	for report := range a.Reports {
		if take(report); report.Done && report.Problem != "" {
			return errors.New(report.Problem)
		} else if report.Done {
			return nil
		}
	}
	return fmt.Errorf("lastcall lost its %s on the node %s: %w", a.Role, a.Node, a.Err())
}
