package scenarios

import "slices"

var scenarioKeys = slices.Concat(keys{
	{"name", aText, "Unique in a run. The default is the file's name."},
	{"manifests", listOf(aPath), "Files or folders to deploy."},
	{"kustomize", listOf(aPath), "Folders with a kustomization to build and deploy."},
	{"chart", aPath, "A Helm chart: a folder or a .tgz file."},
	{"release", aWord, "The Helm release's name. The default is the chart's."},
	{"values", listOf(aPath), "The chart's values files."},
	{"set", anyOf(mapOf(aText), listOf(form{"type": "string", "pattern": ".="})), "Single values for the chart, as with Helm's --set."},
	{"imageArchives", listOf(aPath), "Archives to take images from, before the engine."},
	{"images", listOf(aWord), "Images to side-load that no manifest names."},
}, targetKeys, keys{
	{"requests", listUpTo(defined("class"), maxClasses), "Classes of request. The default is GET /."},
	{"long", aDuration.with("minimum", minLongDuration.Seconds()).with("maximum", maxLongDuration.Seconds()),
		"The duration of the slowest request, from 100ms to 10m. The drain check holds a request for that long."},
	{"skipDrainCheck", aBoolean, "Allow a pass with no evidence that the pods drain in-flight requests."},
	{"replicas", anInteger(1, maxPods), "The replica count to test. The default is the manifests', and on kind at most 3 for a Deployment."},
	{"tool", toolKeys.mapping("format", "image"), "Your own load tool, run as a container beside lastcall's load."},
	{"senders", anInteger(1, MaxSenders), "How many pods share the load."},
	{"steps", listUpTo(defined("step"), maxSteps), "Disruptions, in order. The default is a restart."},
	{"work", listUpTo(defined("work"), maxWork), "Background work that must be finished."},
	{"repeat", anInteger(1, maxRepeat), "How many times to run the steps."},
	{"allowEgress", aBoolean, "Let the service reach more than its own namespace and DNS."},
	{"budgets", runBudgetKeys.mapping(), "Limits that hold for the whole service."},
	{"timeouts", timeoutKeys.mapping(), "How long lastcall waits."},
	{"expect", anyOf(aChoice(verdicts...), verdictKeys.mapping("fail")), "The verdict that the scenario is meant to get."},
})

// targetKeys say what is tested, and how the load gets there.
var targetKeys = keys{
	{"attach", aWord, "A workload that is in the cluster already, as NAMESPACE/NAME, in place of manifests."},
	{"workload", aWord, "The workload under test, as NAME or KIND/NAME."},
	{"selector", aPath, "A label selector, instead of workload."},
	{"service", aWord, "The Service to send through."},
	{"port", anyOf(anInteger(1, 65535), form{"type": "string", "pattern": portName.String()}), "The name or number of the Service's port."},
	{"url", aURL, "A proxy in the manifests to send through, such as http://gateway:8080."},
	{"registry", registryKeys.mapping(neededRegistryKeys...), "A service registry to find the pods in."},
	{"tls", aBoolean, "Use TLS. The certificate is not checked."},
	{"serverName", aWord, "The name to ask for in the TLS handshake."},
	{"routingLag", aDuration, "Test as behind a load balancer that is this slow to drop a pod."},
}

var runBudgetKeys = keys{
	{"minMargin", aDuration, "The least grace period that a pod must have left at its exit."},
	{"recovery", aDuration, "The time to recover from a kill or an outage."},
}

var timeoutKeys = keys{
	{"deploy", aDuration, "The wait for a healthy service."},
	{"step", aDuration, "A step's time without progress, on top of the grace period."},
}

var verdictKeys = keys{{"fail", aWord, "The cause that must come first."}}

var neededRegistryKeys = []string{"kind", "url", "service"}

var registryKeys = keys{
	{"kind", aChoice(sortedKeys(registryForms)...), "The sort of registry."},
	{"url", aURL, "The registry's Service, such as http://nacos:8848."},
	{"service", aText, "The name that the pods register under."},
	{"cacheTime", aDuration, "How long callers keep the registry's list."},
	{"namespace", aText, "The Nacos namespace."},
	{"group", aText, "The Nacos group."},
	{"username", aText, "For Nacos or Eureka."},
	{"password", aText, "For Nacos or Eureka. Write ${NAME} to take it from the environment."},
	{"token", aText, "For Consul. Write ${NAME} to take it from the environment."},
}

var workKeys = keys{
	{"name", aText, "Names this sort of work in the output."},
	{"request", aText, "The class whose requests hand the work in."},
	{"ask", askKeys.mapping("expect"), "The request that asks whether a piece is finished."},
	{"started", aText, "A regular expression for the log line that begins a piece."},
	{"finished", aText, "A regular expression for the log line that ends a piece."},
	{"command", aCommand, "A program that checks the work at the end."},
	{"settle", aDuration, "How long to wait for work that is not finished."},
	{"exactlyOnce", aBoolean, "Fail if a piece is finished twice."},
}

var toolKeys = keys{
	{"format", aChoice(resultFormats...), "What the tool writes to the file $(LASTCALL_RESULTS)."},
	{"image", aWord, "The tool's image."},
	{"name", aText, "The class that its results make. The default is the format."},
	{"command", aCommand, "Replaces the image's entrypoint."},
	{"args", aCommand, "Its arguments. $(NAME) is one of the container's variables, such as LASTCALL_URL."},
	{"env", mapOf(aText), "Its environment. Write ${NAME} to pass on a variable of your own."},
	{"files", listOf(aPath), "Files and folders to put in its working folder."},
	{"expect", expectKeys.only("status").mapping(), "What a good answer looks like. The default is left to the tool."},
	{"budget", budgetKeys.mapping(), "What its requests may lose, and how slow they may be, in each step."},
}
