package tcp

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var never time.Time

// conn makes a net.Conn of a socket's file. It does not know its addresses.
type conn struct {
	file *os.File
	raw  rawConn
}

func newConn(file *os.File) *conn {
	raw, _ := file.SyscallConn() // it fails only for a nil file
	return &conn{file, rawConn{raw}}
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	return n, asNet(err)
}

func (c *conn) Write(p []byte) (int, error) {
	n, err := c.file.Write(p)
	return n, asNet(err)
}

func (c *conn) Close() error                          { return asNet(c.file.Close()) }
func (c *conn) LocalAddr() net.Addr                   { return &net.TCPAddr{} }
func (c *conn) RemoteAddr() net.Addr                  { return &net.TCPAddr{} }
func (c *conn) SetDeadline(t time.Time) error         { return asNet(c.file.SetDeadline(t)) }
func (c *conn) SetReadDeadline(t time.Time) error     { return asNet(c.file.SetReadDeadline(t)) }
func (c *conn) SetWriteDeadline(t time.Time) error    { return asNet(c.file.SetWriteDeadline(t)) }
func (c *conn) SyscallConn() (syscall.RawConn, error) { return &c.raw, nil }

func (c *conn) SetLinger(seconds int) error {
	return c.raw.Control(func(fd uintptr) { socket(fd).linger(seconds) })
}

func (c *conn) SetReadBuffer(bytes int) error {
	return c.raw.Control(func(fd uintptr) { socket(fd).set(unix.SOL_SOCKET, unix.SO_RCVBUF, int32(bytes)) })
}

type rawConn struct {
	file syscall.RawConn
}

func (r *rawConn) Control(f func(uintptr)) error    { return asNet(r.file.Control(f)) }
func (r *rawConn) Read(f func(uintptr) bool) error  { return asNet(r.file.Read(f)) }
func (r *rawConn) Write(f func(uintptr) bool) error { return asNet(r.file.Write(f)) }

// asNet gives net's error for a file that we have closed. os does not export its own.
func asNet(err error) error {
	if _, fromKernel := errors.AsType[syscall.Errno](err); err == nil || fromKernel || errors.Is(err, io.EOF) || errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	return net.ErrClosed
}
