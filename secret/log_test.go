package secret

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestScrubLogMasksCredentials(t *testing.T) {
	scrubber := New("hunter22")
	scrubber.AddLogValues("swordfish")
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for text, expected := range map[string]string{
		"using swordfish": "using #",
		"{ db: { user: 'shop', password: 'a b' } }":                               "{ db: { user: 'shop', password: '#' } }",
		"{ password: \x1b[32m'a b'\x1b[39m }":                                     "{ password: \x1b[32m'#'\x1b[39m }",
		"INFO connecting with password: tiger and TLS":                            "INFO connecting with password: # and TLS",
		"INFO X-Api-Key: abc1 Cookie: a=b; sid=c done":                            "INFO X-Api-Key: # Cookie: # done",
		"{User:shop Password:tiger}":                                              "{User:shop Password:#}",
		`{"msg":"{\"token\":\"abc\"}"}`:                                           `{"msg":"{\"token\":\"#\"}"}`,
		`{"X-Api-Key":["abc"],"password":123456}`:                                 `{"X-Api-Key":["#"],"password":#}`,
		`{"password"=>"abc"} DB_PW=abc MAPS_KEY=abc`:                              `{"password"=>"#"} DB_PW=# MAPS_KEY=#`,
		"header " + encode("shop:unknown"):                                        "header #",
		"state=" + encode(`{"a": "hunter22"}`):                                    "state=#",
		`{"a":"ghp_` + strings.Repeat("a", 36) + `"}`:                             `{"a":"#"}`,
		"(AKIA" + strings.Repeat("A", 16) + ")":                                   "(#)",
		"a\n-----BEGIN EC PRIVATE KEY-----\nabc\n-----END EC PRIVATE KEY-----\nb": "a\n#\nb",
	} {
		expected = strings.ReplaceAll(expected, "#", Mask)
		if actual := scrubber.ScrubLog(text); actual != expected {
			t.Errorf("ScrubLog(%q) = %q, expected %q", text, actual, expected)
		}
	}
	if actual := scrubber.Scrub("using swordfish"); actual != "using swordfish" {
		t.Errorf("Scrub masked a log value: %q", actual)
	}
}

func TestScrubLogMasksRandomKeys(t *testing.T) {
	const keyCount, maxMissCount = 1000, 10
	random := rand.NewChaCha8([32]byte{})
	for name, encode := range map[string]func([]byte) string{
		"hex": hex.EncodeToString, "base64": base64.StdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString,
	} {
		missCount, key := 0, make([]byte, 24)
		for range keyCount {
			_, _ = random.Read(key)
			if New().ScrubLog("using "+encode(key)) != "using "+Mask {
				missCount++
			}
		}
		if missCount > maxMissCount {
			t.Errorf("%d of %d %s keys are not masked, expected at most %d", missCount, keyCount, name, maxMissCount)
		}
	}
}

func TestScrubLogPreservesDiagnostics(t *testing.T) {
	for _, text := range []string{
		"2027-01-08T12:00:01.123Z  INFO 1 --- [ionShutdownHook] o.s.b.w.e.tomcat.GracefulShutdown : Commencing graceful shutdown.",
		"2027-01-08T12:00:01.123Z  INFO 1 --- [nio-8080-exec-10] c.e.RefreshToken   : Stopped",
		"\tat org.springframework.beans.factory.support.AbstractAutowireCapableBeanFactory.doCreateBean(Http11NioProtocol.java:600)",
		"Shutdown phase 2147482623 ends with 1 bean still running after timeout of 2000ms: [webServerGracefulShutdown]",
		"GET /api/v1/Orders/550e8400-e29b-41d4-a716-446655440000 on orders-7d9f8c6b5d-x2k4p: ERR_HTTP2_GOAWAY_SESSION",
		`{"trace_id":"4bf92f3577b34da6a3ce929d0e0e4736","msg":"job 17 done","key":"cart"}`,
		"pulled app@sha256:" + strings.Repeat("3fa9", 16),
		"failed to fetch token: context deadline exceeded",
		"cannot read password: permission denied",
		"INFO:app.auth:started",
		"dial tcp auth:8080: connection refused",
		"at /usr/lib/x86_64-linux-gnu/libc.so.6 and /app/node_modules/pg/lib/Client.js",
		"2027/01/08 12:00:01 [notice] 1#1: signal 15 (SIGTERM) received, exiting",
	} {
		if actual := New().ScrubLog(text); actual != text {
			t.Errorf("ScrubLog(%q) = %q", text, actual)
		}
	}
}

func TestExtractLeaves(t *testing.T) {
	for _, value := range []string{
		"swordfish",
		`{"a": [{"b": "sword\u0066ish"}]}`,
		`{"auths": {"r": {"auth": "` + base64.StdEncoding.EncodeToString([]byte("shop:swordfish")) + `"}}}`,
		"[db]\nvalue = swordfish ; comment\n",
		"export A='swordfish'\r\nB=1\r\n",
		"db:\n  values:\n    - swordfish\n",
		"db: {value: swordfish}",
		"Server=db;Uid=shop;Value=swordfish;",
		"<value>swordfish</value>",
		"-Xmx1g -Dvalue=swordfish",
		"https://example.invalid/hook?value=swordfish",
		"$(USER)swordfish",
	} {
		if leaves := ExtractLeaves(value); !slices.Contains(leaves, "swordfish") {
			t.Errorf("ExtractLeaves(%q) = %q, expected swordfish among them", value, leaves)
		}
	}
	for value := range strings.FieldsSeq("true 8080 300000 1m30s 2500ms 512MiB 1.27.0 0.0.0.0:8080 redis:6379 production /var/lib/app " +
		"https://api.example.invalid http://eureka:8761/eureka/ $(POD_IP)") {
		if leaves := ExtractLeaves(value); len(leaves) > 0 {
			t.Errorf("ExtractLeaves(%q) = %q, expected none", value, leaves)
		}
	}
}
