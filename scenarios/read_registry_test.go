package scenarios

import (
	"testing"
	"time"
)

func TestARegistryHasDefaultsForItsKind(t *testing.T) {
	t.Setenv("PASSWORD", "hunter2\n")
	for text, want := range map[string]Registry{
		`{kind: Nacos, url: "http://Nacos:8848/", service: orders, namespace: shop, group: EU, username: me, password: "${PASSWORD}"}`: {
			Kind: Nacos, URL: "http://nacos:8848/nacos", Service: "orders", CacheTime: 35 * time.Second,
			Namespace: "shop", Group: "EU", Username: "me", Password: "hunter2", FromEnv: []string{"hunter2"},
		},
		`{kind: consul, url: "https://consul", service: orders, cacheTime: 0s}`: {Kind: Consul, URL: "https://consul", Service: "orders"},
		`{kind: eureka, url: "http://eureka:8761/eureka/v2/", service: ORDERS}`: {
			Kind: Eureka, URL: "http://eureka:8761/eureka/v2", Service: "ORDERS", CacheTime: 95 * time.Second,
		},
	} {
		equal(t, &want, mustLoad(t, "manifests: app.yaml\nregistry: "+text).Registry)
	}
}

func TestABadRegistryIsRefused(t *testing.T) {
	const consul = `kind: consul, url: "http://consul:8500", service: orders`
	for text, want := range map[string]string{
		"":                                   "s.yaml:2: registry: needs a kind",
		"{kind: nacso}":                      `did you mean "nacos"?`,
		`{url: "nacos:8848"}`:                "as http://NAME:PORT",
		`{url: "http://me:pw@eureka"}`:       "credentials go under",
		`{service: "EU@@orders"}`:            "goes under group",
		"{" + consul + ", group: EU}":        "consul has no such setting",
		"{" + consul + `, token: "${NOPE}"}`: "NOPE is not set",
		"{kind: nacos, username: me}":        "both username and password",
	} {
		_, err := loadText(t, "manifests: app.yaml\nregistry: "+text)
		wantError(t, err, want)
	}
	s := mustLoad(t, "manifests: app.yaml\nroutingLag: 5s\nregistry: {"+consul+", token: hunter2}")
	equal(t, []string{"hunter2"}, s.Secrets())
	wantError(t, s.Complete(Flags{}), "cacheTime")
}
