package scenarios

import (
	"testing"

	"lastcall/timeline"
)

func TestSecrets(t *testing.T) {
	t.Setenv("TENANT", "acme-corp")
	for keys, want := range map[string][]string{
		"headers: {Authorization: Bearer abcd}":            {"Bearer abcd", "abcd"},
		"headers: {X-Api-Key: abcd, Accept: text/html}":    {"abcd"},
		"headers: {Cookie: theme=dark; sid=abcd}":          {"theme=dark; sid=abcd", "abcd"},
		"path: '/?clientKey=abcd&passphrase=efgh'":         {"abcd", "efgh"},
		"body: '${TENANT}'":                                {"acme-corp"},
		"path: '/?author=someone&access_token=ab%2Bcd'":    {"ab%2Bcd", "ab+cd"},
		"headers: {X-Token: '{{unique}}', X-Auth: 'on'}":   {},
		"then: [{headers: {X-Session: abcd}}, {path: /b}]": {"abcd"},
	} {
		s := mustLoad(t, class(keys))
		equal(t, want, s.Secrets())
	}
}

func TestDescribe(t *testing.T) {
	t.Setenv("TENANT", "acme-corp")
	for keys, want := range map[string]timeline.Link{
		"path: '/slow?ms=3000'":                          {Label: "GET /slow?ms=3000", Idempotent: true},
		"path: '/a?apiKey=x&page=2'":                     {Label: "GET /a?apiKey=***&page=2", Idempotent: true},
		"path: '/a?t=0123456789abcdef0123456789'":        {Label: "GET /a?t=***", Idempotent: true},
		"path: '/${TENANT}/a', body: x":                  {Label: "POST /***/a"},
		"method: PATCH":                                  {Label: "PATCH /"},
		"method: DELETE":                                 {Label: "DELETE /", Idempotent: true},
		"body: x, headers: {idempotency-key: a}":         {Label: "POST /", Idempotent: true},
		"protocol: grpc":                                 {Label: "gRPC " + HealthCheck, Idempotent: true},
		"protocol: grpc, path: /a.B/C":                   {Label: "gRPC /a.B/C"},
		"protocol: grpc, path: /a.B/Watch, stream: true": {Label: "gRPC /a.B/Watch", Idempotent: true},
	} {
		equal(t, []timeline.Link{want}, mustLoad(t, class(keys)).Classes[0].Describe().Links)
	}
}
