//go:build !linux

package tcp

import (
	"context"
	"net"
)

// Connect ignores HalfOpen here. Load is only ever sent from Linux.
func (d Dial) Connect(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Deadline: d.Deadline, KeepAlive: -1, LocalAddr: &net.TCPAddr{Port: int(d.SourcePort)}}
	return dialer.DialContext(ctx, "tcp", d.To.String())
}

// Knock connects and aborts.
func (d Dial) Knock(ctx context.Context) error {
	conn, err := d.Connect(ctx)
	if err == nil {
		Abort(conn)
	}
	return err
}
