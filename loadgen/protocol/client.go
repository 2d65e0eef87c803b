package protocol

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"

	"lastcall/scenarios"
)

// ErrConfig marks an error that no retry can mend: the class does not fit the service.
var ErrConfig = errors.New("the request cannot be made as configured")

// The TLS application protocols, which also name the pools.
const (
	alpnHTTP1 = "http/1.1"
	alpnHTTP2 = "h2"
)

// dialect is what sets one protocol apart from the others.
type dialect struct {
	alpn string
	open func(*wire) Session
	// streamOnly marks a protocol whose connection is never fit for another call.
	streamOnly bool
	// defaults are headers that the user's own replace.
	defaults map[string]string
	prepare  func(context.Context, *Client, Dial) error
}

var dialects = map[scenarios.Protocol]dialect{
	scenarios.HTTP1:     {alpn: alpnHTTP1, open: openHTTP1},
	scenarios.HTTP2:     {alpn: alpnHTTP2, open: openHTTP2},
	scenarios.GRPC:      {alpn: alpnHTTP2, open: openHTTP2, defaults: grpcHeaders, prepare: prepareGRPC},
	scenarios.SSE:       {alpn: alpnHTTP1, open: openHTTP1, streamOnly: true, defaults: sseHeaders},
	scenarios.WebSocket: {alpn: alpnHTTP1, open: openWebSocket, streamOnly: true, defaults: webSocketHeaders},
}

// Client holds what can be worked out about a class before the load. It is safe for concurrent use.
type Client struct {
	class     scenarios.Class
	dialect   dialect
	links     []*link
	pool      string
	templated bool
	// methods holds each link's gRPC method, once Prepare has found them.
	methods atomic.Pointer[[]*grpcMethod]
}

// New compiles a class that has been validated and has its defaults.
func New(class scenarios.Class, target Target) (*Client, error) {
	dialect, known := dialects[class.Protocol]
	if !known {
		return nil, fmt.Errorf("%w: class %q has the unknown protocol %q", ErrConfig, class.Name, class.Protocol)
	}
	if len(class.Chain) == 0 {
		return nil, fmt.Errorf("%w: class %q has no request", ErrConfig, class.Name)
	}
	c := &Client{class: class, dialect: dialect}
	tickets := tls.NewLRUClientSessionCache(0)
	for i, request := range class.Chain {
		l, err := newLink(request, class.Protocol, dialect.defaults, target.Host)
		if err != nil {
			return nil, fmt.Errorf("%w: class %q, request %d: %w", ErrConfig, class.Name, i+1, err)
		}
		if target.TLS {
			l.tls = &tls.Config{
				ServerName: serverName(target, l.host),
				NextProtos: []string{dialect.alpn},
				// The copy under test runs under another name than its certificate's.
				InsecureSkipVerify: true,
				ClientSessionCache: tickets,
			}
		}
		if dialect.alpn == alpnHTTP2 && l.fixed() {
			l.fixedHTTP2 = l.http2Head(nil)
		}
		c.links = append(c.links, l)
		c.templated = c.templated || !l.fixed() || l.check.templated()
	}
	if !class.Stream && !dialect.streamOnly {
		c.pool = dialect.alpn
		// A server may refuse a Host that differs from the name in the connection's handshake.
		if first := c.links[0].tls; first != nil && first.ServerName != serverName(target, template{}) {
			c.pool += " " + first.ServerName
		}
	}
	return c, nil
}

func serverName(target Target, host template) string {
	if target.ServerName != "" {
		return target.ServerName
	}
	name := target.Host
	if host.fixed() && len(host.tail) > 0 {
		name = string(host.tail)
	}
	if bare, _, err := net.SplitHostPort(name); err == nil {
		return bare
	}
	return strings.Trim(name, "[]")
}

// Prepare learns what the class needs from the service. Call it before the load, and again after an
// error that is not ErrConfig.
func (c *Client) Prepare(ctx context.Context, dial Dial) error {
	if c.dialect.prepare == nil {
		return nil
	}
	if err := c.dialect.prepare(ctx, c, dial); err != nil {
		return fmt.Errorf("class %q: %w", c.class.Name, err)
	}
	return nil
}

// Open takes a connected TCP connection. It does no I/O.
func (c *Client) Open(conn net.Conn) Session {
	return c.dialect.open(newWire(conn))
}

// Pool is equal for classes that can share sessions, and empty if a session serves only one call.
func (c *Client) Pool() string {
	return c.pool
}

// Templated reports whether calls need Values.
func (c *Client) Templated() bool {
	return c.templated
}
