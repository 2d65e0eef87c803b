package diagnose

import (
	"fmt"
	"slices"
	"time"
)

var sidecarExitsFirst = &cause{"sidecar-exits-first", root, describeSidecar}

// explainByContainers is for failures that follow from the order in which a pod's containers stop.
func (j *judge) explainByContainers(a *Attempt) *cause {
	p := a.pod
	if behind := p.outlivesProxy(); behind != nil {
		// Where both get their signal together, a refusal is the usual race.
		if a.End >= p.stopBegan()-jitter && (!a.turnedAway() || behind.signal > p.server.signal+time.Second/2) && !a.wrongAnswer() {
			return sidecarExitsFirst
		}
	}
	if needed := p.neededAndGone(); needed != nil && a.wrongAnswer() {
		if needed.killed {
			return j.explainKill(p, needed)
		}
		return sidecarExitsFirst
	}
	return nil
}

// endsBefore goes by the signals where it must: the kubelet reports a pod's exits all at once.
func (c *container) endsBefore(other *container) bool {
	if c.signalInferred && other.signalInferred {
		return c.signal < other.signal
	}
	return c.exit < other.exit
}

// outlivesProxy gives the app's container, if the port is served by a proxy in front of it that exited first.
func (p *life) outlivesProxy() *container {
	proxy := p.server
	for i, c := range p.containers {
		// By custom the app comes first. Otherwise it is the one that is probed, and that waits longer.
		isApp := i == 0 || c.Readiness != "" && c.Sleep > proxy.Sleep
		if c != proxy && isApp && !c.Native && !proxy.killed && proxy.endsBefore(c) {
			return c
		}
	}
	return nil
}

// neededAndGone gives the container with whose end the server's wrong answers began.
func (p *life) neededAndGone() *container {
	if len(p.containers) < 2 {
		return nil
	}
	if p.firstWrong == 0 {
		p.firstWrong = never
		for _, a := range p.unserved {
			if a.wrongAnswer() && a.End >= p.deleted {
				p.firstWrong = min(p.firstWrong, a.End)
			}
		}
	}
	i := slices.IndexFunc(p.containers, func(c *container) bool {
		began := span{min(c.signal, c.exit) - jitter, c.exit + time.Second}.holds(p.firstWrong)
		// If the server was fine without it until its own signal, the fault is the server's.
		coped := c.exit < p.server.signal-3*jitter && p.firstWrong >= p.server.signal-jitter
		return c != p.server && c.endsBefore(p.server) && began && !coped
	})
	if i < 0 {
		return nil
	}
	return p.containers[i]
}

func describeSidecar(_ *judge, g *group) (evidence, fix string) {
	p := g.pods[0]
	first, second := p.neededAndGone(), p.server
	if behind := p.outlivesProxy(); behind != nil {
		first, second = p.server, behind
		fix = fmt.Sprintf("Give container %q a preStop sleep of %d s and a stop signal on which it drains, "+
			"and make container %q a native sidecar (an init container with restartPolicy: Always), so that it outlives the proxy in front of it.",
			first.Name, wholeSeconds(max(leastSleep, second.Sleep)), second.Name)
	} else {
		fix = fmt.Sprintf("Make container %q a native sidecar (an init container with restartPolicy: Always), so that it is stopped after %q.",
			first.Name, second.Name)
	}
	how, firstAt, secondAt := "exited", first.exit, second.exit
	if first.signalInferred && second.signalInferred {
		how, firstAt, secondAt = "was told to stop", first.signal, second.signal
	}
	return fmt.Sprintf("Failures began when container %q stopped (%s). It %s %s after the deletion, %s before container %q.",
		first.Name, symptoms(g.attempts), how, seconds(firstAt-p.deleted), seconds(secondAt-firstAt), second.Name), fix
}
