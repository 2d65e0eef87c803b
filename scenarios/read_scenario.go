package scenarios

import "path/filepath"

func (r *reader) scenario(root value) Scenario {
	f := r.fields(root, scenarioKeys)
	budgets := r.fields(f["budgets"], runBudgetKeys)
	timeouts := r.fields(f["timeouts"], timeoutKeys)
	s := Scenario{
		Name:          defaultName(r.file),
		Dir:           filepath.Dir(r.file),
		Manifests:     each(r.list(f["manifests"]), r.path),
		Kustomize:     each(r.list(f["kustomize"]), r.path),
		Chart:         r.chart(f),
		ImageArchives: each(r.list(f["imageArchives"]), r.path),
		Images:        each(r.list(f["images"]), r.word),
		Attach:        r.word(f["attach"]),
		Workload:      r.word(f["workload"]),
		Selector:      parsed(r, f["selector"], parseSelector),
		Service:       r.word(f["service"]),
		Port:          parsed(r, f["port"], parsePort),
		URL:           parsed(r, f["url"], parseURL),
		Registry:      r.registry(f["registry"]),
		TLS:           r.boolean(f["tls"]),
		ServerName:    r.word(f["serverName"]),
		Classes:       r.classes(f["requests"]),
		Steps:         r.steps(f["steps"]),
		Senders:       r.integer(f["senders"], 1, MaxSenders),
		Repeat:        r.integer(f["repeat"], 1, maxRepeat),
		RoutingLag:    r.duration(f["routingLag"]),
		AllowEgress:   r.boolean(f["allowEgress"]),
		MinMargin:     r.duration(budgets["minMargin"]),
		Recovery:      r.timeLimit(budgets["recovery"]),
		DeployTimeout: r.timeLimit(timeouts["deploy"]),
		StepTimeout:   r.timeLimit(timeouts["step"]),
	}
	s.Replicas = r.integer(f["replicas"], 1, maxPods)
	s.LongDuration, s.SkipDrainCheck = parsed(r, f["long"], parseLongKey), r.boolean(f["skipDrainCheck"])
	if s.LongDuration > 0 && s.SkipDrainCheck {
		r.fail(f["skipDrainCheck"], "give skipDrainCheck or a long duration, not both")
	}
	s.Work = r.work(f["work"], s.Classes)
	s.Tool = r.tool(f["tool"], s.Classes)
	if s.Registry != nil {
		r.refuse(f, "a tool sends through a Service, which the callers of a registry do not: give one of the two", "tool")
	}
	s.ExpectFail, s.ExpectCause = r.expectedVerdict(f["expect"])
	if f["name"].given() {
		s.Name = parsed(r, f["name"], parseName)
	} else if _, err := parseName(s.Name); err != nil {
		r.fail(root, "the file's name cannot name the scenario: add a name key")
	}
	if f["workload"].given() {
		r.refuse(f, "give workload or selector, not both", "selector")
	}
	return s
}
