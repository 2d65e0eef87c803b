package scenarios

import (
	"slices"
	"strings"
	"testing"
)

const (
	httpTargets = `# Production's, so only the paths count.
GET https://orders.example/a?x=1#top
# Vegeta by itself takes the next line for a header.
GET https://user:pass-word@orders.example
PUT http://orders.example:8080/b/{{unique}}
authorization: Bearer s3cret-token
Accept: a
Accept: b
Content-Length: 99
@body.json

POST /c
@load/body.json
`
	jsonTargets = `{"method": "GET", "url": "https://orders.example/a?x=1#top"}
{"method": "GET", "url": "https://user:pass-word@orders.example"}

{"method": "PUT", "url": "http://o/b/{{unique}}", "header": {"Authorization": ["Bearer s3cret-token"], "Accept": ["a", "b"]}, "body": "e30="}
{"method": "POST", "url": "http://o/c", "body": "e30="}`
)

func loadTargets(t *testing.T, keys, text string) ([]Scenario, error) {
	t.Helper()
	inFolder(t, map[string]string{"s.yaml": class("targets: load/t.txt, " + keys), "load/t.txt": text, "load/body.json": "{}"})
	return Load([]string{"s.yaml"})
}

func TestAClassReadsTargets(t *testing.T) {
	ok, body := Expect{Status: []int{200}}, []byte("{}")
	want := []Request{
		{Method: "GET", Path: "/a?x=1", Expect: ok, Headers: map[string]string{"X-Run": "1"}},
		{Method: "GET", Path: "/", Expect: ok, Headers: map[string]string{"X-Run": "1", "Authorization": "Basic dXNlcjpwYXNzLXdvcmQ="}},
		{Method: "PUT", Path: "/b/{{unique}}", Expect: ok, Body: body,
			Headers: map[string]string{"X-Run": "1", "Authorization": "Bearer s3cret-token", "Accept": "a, b"}},
		{Method: "POST", Path: "/c", Expect: ok, Body: body, Headers: map[string]string{"X-Run": "1"}},
	}
	for _, text := range []string{httpTargets, jsonTargets} {
		for _, text := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", " \r\n"), strings.ReplaceAll(text, "\n", "\r")} {
			s := must(loadTargets(t, "headers: {x-run: 1}, expect: {status: 200}", text))[0]
			equal(t, want, s.Classes[0].Chain)
			if !s.Classes[0].Describe().InTurn || !slices.Contains(s.Secrets(), "s3cret-token") {
				t.Errorf("got %+v, with the secrets %q", s.Classes[0].Describe(), s.Secrets())
			}
		}
	}
}

func TestLoadRefusesTargets(t *testing.T) {
	for _, c := range []struct{ keys, text, want string }{
		{"path: /", "GET /", "does not go with targets"},
		{"protocol: grpc", "GET /", "needs protocol http"},
		{"", "# none\n", "holds no request"},
		{"", "GET /\n\nAuthorization: hunter2", "t.txt:3: expected METHOD URL"},
		{"", "GET /\nBearer hunter2", "t.txt:1: expected METHOD URL"},
		{"", "GET /\nget http://a/hunter2", "methods in capitals"},
		{"", "GET orders:80/hunter2", "starts with http://"},
		{"", "GET /\nPSOT /", `t.txt:2: unknown method "PSOT"`},
		{"", "GET /a HTTP/1.1", "cannot hold a space"},
		{"", "GET /{{id}}", `unknown placeholder "id"`},
		{"", "POST /\n@gone.json", "gone.json"},
		{"", `{"method": "GET", "url": "/", "body": "hunter2!"}`, "expected one object"},
		{"", `{"method": "GET", "url": "/", "headers": {}}`, `did you mean "header"?`},
		{"", `[{"method": "GET", "url": "/"}]`, "expected one object"},
		{"", "GET /" + strings.Repeat("a", maxTargetLine), "60 KiB at most"},
		{"", strings.Repeat("GET /\n", maxTargets+1), "t.txt:1001: a targets file may hold 1000"},
	} {
		_, err := loadTargets(t, c.keys, c.text)
		if wantError(t, err, c.want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("a secret is shown: %v", err)
		}
	}
}
