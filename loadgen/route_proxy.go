package loadgen

import (
	"net/netip"
	"time"
)

// proxyRoute dials the proxy on each backend's behalf. The proxy's own connections stand in for probes.
func (l *Load) proxyRoute() route {
	return route{
		blind: true,
		via:   l.plan.Proxy,
		dial:  l.dialAny,
		reach: func(b *backend) (pooled, bool) {
			c, err := l.dialBackend(nil, b.address, time.Now().Add(dialTimeout), true)
			if err != nil {
				return pooled{}, false
			}
			return pooled{route: c}, true
		},
		attribute: func(_ uint16, ip netip.Addr) { l.countProbe(ip, l.now()) },
	}
}
