package canary

import (
	"net"
	"testing"
	"time"
)

// port gives an address that takes so many connections, and then refuses them.
func port(t *testing.T, connections int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	serve := func() {
		defer listener.Close()
		for range connections {
			if c, err := listener.Accept(); err == nil {
				_ = c.Close()
			}
		}
	}
	if connections == 0 {
		serve()
	} else {
		go serve()
	}
	return listener.Addr().String()
}

func TestTry(t *testing.T) {
	const all = 1000
	for _, c := range []struct {
		open, forbidden int
		patience        time.Duration
		want            Finding
	}{{all, 0, time.Minute, Holds}, {all, 2, time.Minute, Late}, {all, all, time.Second, Open}, {0, 0, time.Second, Unreachable}} {
		if got := try(port(t, c.open), port(t, c.forbidden), c.patience); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
