package secret

import (
	"strings"
	"testing"
)

func TestLooks(t *testing.T) {
	for want, names := range map[bool]string{
		true: "DB_PASSWORD PGPASSWORD MYSQL_PWD DB_PASS apiKey X-Api-Key --client-secret accessToken GITHUB_TOKEN " +
			"AWS_SECRET_ACCESS_KEY Authorization Set-Cookie spring.datasource.password tls.key SENTRY_DSN SECRET_KEY_BASE " +
			"passphrase credentials CREDS AUTH jwt X-Signature ConnectionString",
		false: "PWD key cache-key author bypass passthrough DB_PASSWORD_FILE secretName TOKEN_URL MAX_TOKENS tokenizer " +
			"AUTH_ENABLED token_ttl keepalive",
	} {
		for name := range strings.FieldsSeq(names) {
			if Looks(name) != want {
				t.Errorf("Looks(%q) = %v", name, !want)
			}
		}
	}
}

func TestScrub(t *testing.T) {
	s := New("hunter22", "22skidoo", "hunter22-b", "4711", "on", "", "first-line\r\nadmin\nsecond-line\n", `p@ss "word"`)
	for text, want := range map[string]string{
		"login as admin with hunter22 failed":   "login as admin with # failed",
		"hunter22-a hunter22-b hunter22-c":      "#-a # #-c",
		"wrong PIN 4711 on try 471":             "wrong PIN # on try 471",
		"hunter22skidoo":                        "#",
		"bad line: second-line":                 "bad line: #",
		`{"v":"p@ss \"word\""}`:                 `{"v":"#"}`,
		"/x?v=p%40ss+%22word%22":                "/x?v=#",
		"dial postgres://app:a@b@db:5432/shop":  "dial postgres://app:#@db:5432/shop",
		"redis://:pw@cache":                     "redis://:#@cache",
		"sent Bearer eyJhbGci.e30.c2ln to api":  "sent Bearer # to api",
		"Authorization: Basic dTpw":             "Authorization: Basic #",
		"GET /a?page=2&api_key=abc&b=1":         "GET /a?page=2&api_key=#&b=1",
		`user=bob password="two words" retry=1`: `user=bob password="#" retry=1`,
		`msg="token=abc"`:                       `msg="token=#"`,
		`{"token": "abc", "n": "x"}`:            `{"token": "#", "n": "x"}`,
		"run --password abc --port 80":          "run --password # --port 80",
		"db:\n  password: abc\n  host: db\n":    "db:\n  password: #\n  host: db\n",
	} {
		want = strings.ReplaceAll(want, "#", Mask)
		if got := s.Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
		if again := s.Scrub(want); again != want {
			t.Errorf("scrubbing %q again gives %q", want, again)
		}
	}
}

func TestScrubLeavesOrdinaryMessages(t *testing.T) {
	var s *Scrubber
	for _, text := range []string{
		`Error: secret "db" not found`,
		"couldn't find key password in Secret shop/db",
		`MountVolume.SetUp failed for volume "kube-api-access" : failed to fetch token: context deadline exceeded`,
		"failed to sync secret cache: timed out waiting for the condition",
		"invalid bearer token, token has expired",
		`Get "http://10.244.0.5:8080/healthz": dial tcp 10.244.0.5:8080: connection refused`,
		"pulling docker://registry:5000/app@sha256:abc",
		"secretName=db automountServiceAccountToken=false --token=$(TOKEN)",
	} {
		if got := s.Scrub(text); got != text {
			t.Errorf("Scrub(%q) = %q", text, got)
		}
	}
}
