package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"lastcall/timeline"
)

const phaseTimeout = "spring.lifecycle.timeout-per-shutdown-phase"

// springFixes say a cause's fix in Spring Boot's properties. They may have nothing to add.
var springFixes = map[*cause]func(*judge, *life, *container) string{
	exitWithoutDrain: func(j *judge, p *life, c *container) string {
		if p.find(timeline.SpringDraining, c.Name, 0) == nil {
			return "set server.shutdown=graceful: this app did not log a graceful shutdown"
		}
		return j.raisePhaseTimeout(p, c)
	},
	drainTimeoutTooShort: (*judge).raisePhaseTimeout,
	graceTooShort:        springFitsGrace,
	preStopExhaustsGrace: springFitsGrace,
	backgroundWorkLost:   springAwaitsWork,
	readyTooEarly: func(*judge, *life, *container) string {
		return "probe /actuator/health/readiness, and warm up in an ApplicationRunner, which holds that back"
	},
	livenessRestart: func(_ *judge, _ *life, c *container) string {
		if strings.Contains(c.Liveness, "/health/liveness") {
			return ""
		}
		return "probe /actuator/health/liveness, which leaves out dependencies (management.endpoint.health.probes.enabled=true)"
	},
}

// springFix gives a sentence to add to a finding's fix if its container is a Spring Boot app.
func (j *judge) springFix(g *group) string {
	word := springFixes[g.cause]
	if word == nil || len(g.pods) == 0 {
		return ""
	}
	p, c := g.example()
	if !j.isSpring(c) {
		return ""
	}
	if fix := word(j, p, c); fix != "" {
		return " In Spring Boot, " + fix + "."
	}
	return ""
}

func (j *judge) isSpring(c *container) bool {
	return slices.ContainsFunc(j.pods, func(p *life) bool {
		return slices.ContainsFunc(p.Containers, func(other timeline.Container) bool { return other.Name == c.Name && other.Image == c.Image }) &&
			(p.find(timeline.SpringBoot, c.Name, 0) != nil || p.find(timeline.SpringDraining, c.Name, 0) != nil)
	})
}

func (j *judge) raisePhaseTimeout(p *life, c *container) string {
	timedOut := p.find(timeline.SpringPhaseTimeout, c.Name, 0)
	switch {
	case timedOut != nil:
		was := time.Duration(timedOut.Value) * time.Millisecond
		return fmt.Sprintf("set %s=%ds: the app logged that it gave up after %s", phaseTimeout, j.drainTimeoutFor(was), seconds(was))
	case p.find(timeline.SpringDrained, c.Name, 0) != nil:
		return "" // it waited for every request that it knew of
	}
	return "the shutdown timeout is " + phaseTimeout
}

func springFitsGrace(*judge, *life, *container) string {
	return "keep the preStop hook's time plus " + phaseTimeout + " below the grace period"
}

func springAwaitsWork(_ *judge, p *life, c *container) string {
	if p.find(timeline.SpringExecutorTimeout, c.Name, 0) != nil {
		return "raise spring.task.execution.shutdown.await-termination-period, or spring.task.scheduling.shutdown.await-termination-period " +
			"for @Scheduled: the app logged that it gave up waiting for an executor"
	}
	if e := p.find(timeline.SpringPhaseTimeout, c.Name, 0); e != nil && !strings.Contains(e.Text, "[webServerGracefulShutdown]") {
		return fmt.Sprintf("raise %s: the app logged that it gave up after %s", phaseTimeout, seconds(time.Duration(e.Value)*time.Millisecond))
	}
	return "set spring.task.execution.shutdown.await-termination=true and its await-termination-period, without which nothing is awaited, " +
		"and the same under spring.task.scheduling for @Scheduled. For a RabbitMQ listener, keep spring.rabbitmq.listener.simple.acknowledge-mode=auto"
}
