package scenarios

import (
	"fmt"
	"strings"
	"testing"
)

func class(keys string) string { return "requests: [{name: a, " + keys + "}]" }

func TestLoadRefuses(t *testing.T) {
	t.Setenv("EMPTY", "")
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"# nothing", "holds no scenario"},
		{"- restart", "s.yaml:1: expected a mapping"},
		{"name: a\n\tport: 1", "s.yaml:2: not valid YAML"},
		{"budgets:\n\trecovery: 1", "on line 2, indent with spaces"},
		{"```yaml\nname: a\n```", "on line 1, remove the Markdown fence"},
		{"name: a\nport:\u00a01\ntls: no", "on line 2, replace the no-break space"},
		{strings.Repeat("#", maxFileSize+1), "1 MiB at most"},
		{bomb, "expand to over 4 MiB"},
		{"&a {<<: *a}", "refer to themselves"},
		{"repeat: 1\nrepeat: 2", `s.yaml:2: key "repeat" is already set on line 1`},
		{"routing-lag: 1s", `did you mean "routingLag"?`},
		{"zebra: 1", "use one of name, manifests"},
		{"name: ../up", "is not a name"},
		{"service:", "service: needs a value"},
		{"manifests: [gone.yaml]", "gone.yaml does not exist"},
		{"workload: a\nselector: app=a", "not both"},
		{"selector: 'app: a'", "not a label selector"},
		{"port: 70000", "from 1 to 65535"},
		{"tls: maybe", "true or false"},
		{"repeat: 0", "from 1 to 1000"},
		{"timeouts: {step: 0s}", "more than zero"},
		{"url: proxy:80", "as http://NAME"},
		{"url: http://me:pw@proxy/a", "give only http://proxy here"},
		{"requests: [/]", "expected a class"},
		{"requests: [{path: /}]", "needs a name"},
		{"requests: [{name: a}, {name: a}]", `also named "a"`},
		{"requests: [" + strings.Repeat("{name: a},", maxClasses+1) + "]", "limit of 32"},
		{class("protocol: websockets"), `did you mean "websocket"?`},
		{class("method: PSOT"), `did you mean "POST"?`},
		{class("method: ＰＯＳＴ"), "use one of GET"},
		{class("rate: NaN"), "from 0.01 to 100000"},
		{class("stream: true"), "needs protocol grpc"},
		{class("protocol: sse, stream: false"), "always a stream"},
		{class("protocol: sse, long: true"), "stays open anyway"},
		{class("protocol: sse, then: [{path: /}]"), "cannot be part of a chain"},
		{class("open: 10"), "only to a stream"},
		{class("protocol: sse, open: 0"), "from 1 to 100000"},
		{"senders: 17", "from 1 to 16"},
		{class("descriptors: app.yaml"), "needs protocol: grpc"},
		{class("path: 'http://orders/'"), "starts with /"},
		{class("path: '/a b'"), "percent-encode"},
		{class("protocol: grpc, path: /orders"), "/package.Service/Method"},
		{class("protocol: grpc, body: hello"), "as JSON"},
		{class("protocol: grpc, method: GET"), "does not apply to grpc"},
		{class("protocol: grpc, expect: {status: 200}"), "not a gRPC code"},
		{class("expect: {status: 42}"), "not an HTTP status"},
		{class("expect: {matches: '('}"), "missing closing )"},
		{class("headers: {A: b, a: c}"), "already set"},
		{class("headers: {Content-Length: 1}"), "sets Content-Length itself"},
		{class("body: '${EMPTY}'"), "EMPTY is not set"},
		{class("body: a, bodySize: 1"), "only one of"},
		{class("bodySize: 1GB"), "32 MiB together"},
		{class("uploadRate: 1k"), "needs a body"},
		{class("path: '/{{id}}', capture: {id: {json: id}}"), `unknown placeholder "id"`},
		{class("capture: {order: {json: id}}, then: [{path: '/{{ordr}}'}]"), `did you mean "order"?`},
		{class("capture: {unique: {json: id}}"), "cannot name a capture"},
		{class("capture: {id: {json: id, header: Id}}"), "exactly one of"},
		{class("capture: {id: {json: '$.items[0]'}}"), "dotted path"},
		{"steps: [restrat]", `did you mean "restart"?`},
		{"steps: [rollback]", "nothing to roll back to"},
		{"steps: [scale]", "as in {scale: 2}"},
		{"steps: [{upgrade: []}]", "needs a value"},
		{"steps: [{restart: 2}]", "takes no value"},
		{"steps: [{delete: 1, scale: 2}]", "one disruption"},
		{"steps: [{image: a, cntainer: b}]", `did you mean "container"?`},
		{"steps: [{delete: 1, container: b}]", "only to an image step"},
		{"steps: [{outage: {for: 5s}}]", "needs the workload"},
		{"steps: [{command: ''}]", "needs a program"},
		{"steps: [{command: a && b}]", "needs a shell"},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, err := loadText(t, c.text)
			wantError(t, err, c.want)
		})
	}
}

func TestLoadReportsEveryProblemInOrder(t *testing.T) {
	_, err := loadText(t, "repeat: many\nrequests:\n  - name: a\n    pth: /\nservise: a\n")
	wantError(t, err, `s.yaml:1: repeat: expected a whole number from 1 to 1000, not "many"
s.yaml:4: requests: unknown key "pth": did you mean "path"?
s.yaml:5: unknown key "servise": did you mean "service"?`)
}

func TestErrorsShowNoHeaderValueOrBody(t *testing.T) {
	t.Setenv("BROKEN", "hunter2\nmore")
	for _, keys := range []string{
		`headers: {A: "hunter2\r\nB: c"}`, `headers: {A: "${BROKEN}"}`, "headers: {Authorization Bearer hunter2}",
		"headers: {A: b, hunter2}", "headers: ['A: hunter2']", "headers: {A: *hunter2 }", "headers: {A: !hunter2 x}",
		"body: a, hunter2", "body: {password: hunter2}", "protocol: grpc, body: hunter2", "path: 'x?token=hunter2'",
	} {
		if _, err := loadText(t, class(keys)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got error %v", keys, err)
		}
	}
}
