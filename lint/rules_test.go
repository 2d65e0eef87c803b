package lint

import (
	"strconv"
	"strings"
	"testing"
)

func TestHook(t *testing.T) {
	script := func(text string) string {
		return edit("sleep: {seconds: 5}", "exec: {command: [sh, -c, '"+text+"']}")
	}
	const grace = "terminationGracePeriodSeconds: 20"
	table{
		"none":            {edit(hook, ""), "12 no-prestop"},
		"only postStart":  {edit("preStop", "postStart"), "15 no-prestop"},
		"HTTP":            {edit("sleep: {seconds: 5}", "httpGet: {port: 8080}"), ""},
		"as long":         {edit("seconds: 5", "seconds: 20"), "15 hook-exceeds-grace!"},
		"shorter":         {edit("seconds: 5", "seconds: 19"), ""},
		"default grace":   {edit(grace, "", "seconds: 5", "seconds: 30"), "15 hook-exceeds-grace!"},
		"within default":  {edit(grace, "", "seconds: 5", "seconds: 29"), ""},
		"sleeps add up":   {script("sleep 10 && stop 2>&1; sleep 10"), "15 hook-exceeds-grace!"},
		"after a test":    {script("[ -f /busy ] && sleep 25"), "15 hook-exceeds-grace"},
		"sleeps may skip": {script("if busy; then sleep 25; fi"), "15 hook-exceeds-grace"},
	}.run(t)
}

func TestSpring(t *testing.T) {
	const found = "10 spring-exceeds-grace"
	env := func(value string) string {
		return with("env: [{name: SPRING_LIFECYCLE_TIMEOUT_PER_SHUTDOWN_PHASE, value: '" + value + "'}]")
	}
	config := func(data string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {" + data + "}}\n"
	}
	variable := config("SPRING_LIFECYCLE_TIMEOUTPERSHUTDOWNPHASE: 1m")
	mounted := edit(image, "volumeMounts: [{name: v, mountPath: /config}]\n      volumes: [{name: v, configMap: {name: c}}]")
	table{
		"env":          {env("16s"), found},
		"fits":         {env("15s"), ""},
		"ISO":          {env("PT1M"), found},
		"milliseconds": {env("30"), ""},
		"option":       {with("env: [{name: JAVA_OPTS, value: -Xmx1g -Dspring.lifecycle.timeout-per-shutdown-phase=30s -ea}]"), found},
		"envFrom":      {with("envFrom: [{configMapRef: {name: c}}]") + variable, found},
		"not used":     {healthy + variable, ""},
		"overridden":   {with("envFrom: [{configMapRef: {name: c}}]", "args: [--spring.lifecycle.timeout-per-shutdown-phase=5s]") + variable, ""},
		"file":         {mounted + config(`application.yaml: "spring:\n  lifecycle:\n    timeout-per-shutdown-phase: ${T:30s}"`), found},
		"comment":      {mounted + config(`application.properties: "#spring.lifecycle.timeout-per-shutdown-phase=30s"`), ""},
		"placeholder": {with("args: ['--spring.lifecycle.timeout-per-shutdown-phase=$(T)']",
			"env: [{name: T, valueFrom: {configMapKeyRef: {name: c, key: t}}}]") + config("t: 30s"), found},
	}.run(t)
}

func TestProbes(t *testing.T) {
	const slow = "livenessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 30}"
	table{
		"no readiness":   {edit("readinessProbe", "livenessProbe"), "12 no-readiness-probe"},
		"one path":       {with("livenessProbe: {httpGet: {path: /ready, port: http}}"), "16 shared-probe-path"},
		"another path":   {with("livenessProbe: {httpGet: {path: /live, port: http}}"), ""},
		"another port":   {with("livenessProbe: {httpGet: {path: /ready, port: 9090}}"), ""},
		"long start":     {with(slow), "16 no-startup-probe"},
		"late readiness": {edit("readinessProbe: {", "readinessProbe: {initialDelaySeconds: 60, "), "14 no-startup-probe"},
		"short start":    {with(strings.Replace(slow, "30", "29", 1)), ""},
		"startupProbe":   {with(slow, "startupProbe: {tcpSocket: {port: 8080}}"), ""},
	}.run(t)
}

func TestCapacity(t *testing.T) {
	const replicas, recreate = "replicas: 2", "replicas: 2\n  strategy: {type: Recreate}"
	canary, _, _ := strings.Cut(edit("{name: a}", "{name: canary}"), "---")
	table{
		"Recreate":            {edit(replicas, recreate), "6 recreate!"},
		"Recreate, no proof":  {edit(replicas, recreate, service, ""), "6 recreate"},
		"Recreate, with twin": {edit(replicas, recreate) + "---\n" + canary, "6 recreate"},
		"RollingUpdate":       {edit(replicas, replicas+"\n  strategy: {type: RollingUpdate}"), ""},
		"one replica":         {edit(replicas, "replicas: 1"), "5 one-replica"},
		"default replicas":    {edit(replicas, ""), "4 one-replica"},
		"switched off":        {edit(replicas, "replicas: 0"), ""},
		"autoscaled": {edit(replicas, "") + "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h}, " +
			"spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: a}}}", ""},
		"DaemonSet":            {edit(replicas, "", "Deployment", "DaemonSet", "{app: a} }", "{app: b}}"), ""},
		"another's budget":     {edit("{app: a} }", "{app: b}}", "Deployment", "StatefulSet"), "6 no-disruption-budget"},
		"budget by expression": {edit("{matchLabels: {app: a} }", "{matchExpressions: [{key: app, operator: In, values: [b, a]}]}"), ""},
		"budget elsewhere":     {edit("{name: a}", "{name: a, namespace: x}", "{name: pdb}", "{name: pdb, namespace: z}"), "6 no-disruption-budget"},
		"budget for all":       {edit("{matchLabels: {app: a} }", "{}"), ""},
		"budget for none":      {edit("{matchLabels: {app: a} }", "null"), "6 no-disruption-budget"},
	}.run(t)
}

func TestShell(t *testing.T) {
	const may, sure = "17 shell-pid-1", "17 shell-pid-1!"
	run := func(shell, script string) string {
		return with("command: ["+shell+"]", "args: ["+strconv.Quote(script)+"]")
	}
	const sh = "/bin/sh, -c"
	table{
		"lone command":     {run(sh, "java -jar a.jar"), may},
		"lone in bash":     {run("bash, -c", "java -jar a.jar\n"), ""},
		"list in bash":     {run("bash, -eo, pipefail, -c", "migrate && serve"), may},
		"redirect in bash": {run("bash, -ec", "serve >log 2>&1"), may},
		"exec":             {run(sh, "migrate && A=1 exec serve \\\n --x 'a|b' $(a $(b) | c) # done"), ""},
		"exec in branches": {run(sh, "if x; then exec a; else exec b; fi"), ""},
		"exec in comment":  {run(sh, "# then; exec it\nserve"), may},
		"exec redirects":   {run(sh, "exec 2>&1; serve"), may},
		"pipeline":         {run(sh, "exec serve |\n tee log"), sure},
		"earlier pipeline": {run(sh, "a | b; exec serve"), ""},
		"wait":             {run(sh, "serve & wait"), sure},
		"loop":             {run(sh, "while true; do serve; done"), sure},
		"trap":             {run(sh, "trap 'kill $p' TERM; serve & p=$!; wait"), ""},
		"sourced":          {run(sh, ". /traps.sh; serve & wait"), may},
		"hook stops app":   {strings.Replace(run(sh, "serve | cat"), "sleep: {seconds: 5}", "exec: {command: [stop]}", 1), may},
		"under entrypoint": {with("args: [sh, -c, serve | cat]"), "16 shell-pid-1"},
		"script file":      {run("sh", "start.sh"), ""},
		"not a shell":      {run("python, -c", "a | b"), ""},
	}.run(t)
}

func TestMisplacedField(t *testing.T) {
	const grace = "terminationGracePeriodSeconds: 60"
	for name, c := range map[string]struct{ text, where, fix string }{
		"grace in container": {with(grace), "16", "Move it to spec.template.spec."},
		"grace in spec":      {edit("replicas: 2", "replicas: 2\n  "+grace), "6", "Move it to spec.template.spec."},
		"grace in readiness": {edit("readinessProbe: {", "readinessProbe: {"+grace+", "), "14", "Move it to spec.template.spec."},
		"hook in container":  {with("preStop: {}"), "16", "Move it to spec.template.spec.containers[0].lifecycle."},
		"lifecycle in pod":   {edit(image, "\n      lifecycle: {}"), "17", "Move it to spec.template.spec.containers[]."},
		"surge in strategy":  {edit("replicas: 2", "replicas: 2\n  strategy: {maxSurge: 1}"), "6", "Move it to spec.strategy.rollingUpdate."},
		"labels at the top":  {edit("kind: Deployment", "kind: Deployment\nlabels: {}"), "3", "Move it to metadata."},
		"misspelt":           {with("livenessprob: {}"), "16", "Spell it livenessProbe."},
		"unknown":            {with("colour: red"), "16", "Check its spelling and indentation, or remove it."},
	} {
		t.Run(name, func(t *testing.T) {
			got := check(t, c.text)
			if len(got) != 1 || got[0].Rule != misplacedField || !got[0].Certain || got[0].Where != "stdin:"+c.where || got[0].Fix != c.fix {
				t.Errorf("got %v, want line %s and %q", got, c.where, c.fix)
			}
		})
	}
	table{"grace in liveness": {with("livenessProbe: {tcpSocket: {port: 8080}, " + grace + "}"), ""}}.run(t)
}
