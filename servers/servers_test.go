package servers

import "testing"

func TestFindByHeaders(t *testing.T) {
	for _, c := range []struct{ server, keepAlive, expected string }{
		{"nginx/1.27.0", "", "nginx"},
		{"Apache/2.4.62 (Debian)", "timeout=5, max=100", "Apache httpd"},
		{"gunicorn", "", "gunicorn"},
		{"", "timeout=5", "Node.js"},
		{"Apache-Coyote/1.1", "", ""},
		{"TornadoServer/6.4 (Gunicorn/23.0)", "", ""},
		{"uvicorn", "timeout=5", "uvicorn"},
		{"", "", ""},
	} {
		if name := FindByHeaders(c.server, c.keepAlive).Name; name != c.expected {
			t.Errorf("Server %q and Keep-Alive %q give %q, expected %q", c.server, c.keepAlive, name, c.expected)
		}
	}
}

func TestFindByExecutable(t *testing.T) {
	for fileName, expected := range map[string]string{"haproxy": "HAProxy", "httpd": "Apache httpd", "python3.13": "", "": ""} {
		if name := FindByExecutable(fileName).Name; name != expected {
			t.Errorf("%q gives %q, expected %q", fileName, name, expected)
		}
	}
}
