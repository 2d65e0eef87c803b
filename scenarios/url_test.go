package scenarios

import "testing"

func TestAURLNamesAServiceAndAPort(t *testing.T) {
	for text, want := range map[string]Gateway{
		"http://Proxy/": {"proxy", "80", false}, "https://proxy": {"proxy", "443", true}, "https://proxy:8443": {"proxy", "8443", true},
	} {
		s := mustLoad(t, "url: "+text)
		equal(t, want, s.Gateway())
		service, port := (&Registry{URL: text + "/nacos"}).Server()
		equal(t, []string{want.Service, want.Port}, []string{service, port})
	}
}
