package scenarios

import (
	"math"
	"slices"
)

var classKeys = slices.Concat(keys{
	{"name", aText, "Such as short or long."},
	{"protocol", aChoice(protocols...), "The default is http."},
	{"long", aBoolean, "The request is slow enough to be running when a pod is told to stop."},
	{"stream", aBoolean, "Set it for a streaming gRPC method."},
	{"rate", aNumber("/s", minRate, maxRate), "Requests a second, over all pods."},
	{"open", anInteger(1, maxOpen), "How many streams are held open, over all pods."},
	{"timeout", aDuration, "For a request, or the opening of a stream."},
	{"targets", aPath, "A vegeta targets file, whose requests take turns."},
	{"then", listUpTo(defined("request"), maxThen), "Requests that follow the first, each over a new connection."},
	{"descriptors", aPath, "A gRPC descriptor set. The default is to ask the server's reflection."},
	{"budget", budgetKeys.mapping(), "What the class may lose, and how slow it may be, in each step."},
}, requestKeys)

var requestKeys = keys{
	{"method", aChoice(methods...), "The default is GET, or POST with a body."},
	{"path", form{"type": "string", "pattern": `^(/|\{\{|\$\{)`}, "The path and query, or /package.Service/Method."},
	{"headers", mapOf(aText), "Names and values. Write ${NAME} to take a secret from the environment."},
	{"body", aText, "The body, as text. JSON for gRPC."},
	{"bodyFile", aPath, "A file that holds the body."},
	{"bodySize", aSize, "A body of this many filler bytes."},
	{"uploadRate", aSize, "Bytes a second."},
	{"downloadRate", aSize, "Bytes a second."},
	{"expect", expectKeys.mapping(), "What a good answer looks like."},
	{"capture", mapOf(captureKeys.mapping().with("minProperties", 1).with("maxProperties", 1)), "Values that later requests use as {{name}}."},
}

var askKeys = requestKeys.only("method", "path", "headers", "body", "bodyFile", "expect")

var expectKeys = keys{
	{"status", listOf(anyOf(anInteger(0, 599), form{"type": "string", "pattern": `^([1-5](xx|XX|[0-9]{2})|[A-Z_]+)$`})), "Such as 201, 2xx or NOT_FOUND."},
	{"contains", aText, "Text that the body must hold."},
	{"matches", aText, "An RE2 regular expression that the body must match."},
}

var captureKeys = keys{
	{"header", aText, "A header's name."},
	{"json", aText, "A dotted path, such as items.0.id."},
	{"regex", aText, "A regular expression, whose first group is taken."},
}

var budgetKeys = keys{
	{"lost", anInteger(0, math.MaxInt32), "How many requests may be lost."},
	{"lostPercent", aNumber("%", 0, 100), "What share of the requests may be lost."},
	{"p99", aDuration, "A limit on the 99th percentile of latency."},
	{"max", aDuration, "A limit on the slowest request."},
}
