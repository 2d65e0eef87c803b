package protocol

import (
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// socket is the TCP connection, below any TLS, and what the kernel knows of it.
type socket struct {
	net.Conn
	raw     syscall.RawConn
	written atomic.Int64
	// wasReset is kept because the kernel reports a reset only once: if a write gets it, reads see a plain end.
	wasReset atomic.Bool
	// polling makes Read fail rather than wait.
	polling bool

	// The callbacks that raw takes are made once, and find their arguments here.
	in, out     transfer
	read, write func(fd uintptr) bool
	look        func(fd uintptr)
	writing     sync.Mutex
	first       [1]byte
}

// transfer is the bytes to move, how many have moved, and what stopped that.
type transfer struct {
	bytes []byte
	n     int
	errno syscall.Errno
}

func (s *socket) init(conn net.Conn) {
	s.Conn = conn
	if tcp, ok := conn.(syscall.Conn); ok {
		s.raw, _ = tcp.SyscallConn() // if it fails, so does the first write
	}
	s.read = func(fd uintptr) bool {
		s.in.n, s.in.errno = receive(fd, s.in.bytes, 0)
		return s.in.errno != unix.EAGAIN
	}
	s.look = func(fd uintptr) { s.in.n, s.in.errno = receive(fd, s.first[:], unix.MSG_PEEK) }
	s.write = func(fd uintptr) bool {
		for s.out.errno = 0; s.out.n < len(s.out.bytes) && s.out.errno == 0; {
			var n int
			n, s.out.errno = transmit(fd, s.out.bytes[s.out.n:])
			s.out.n += n
		}
		return s.out.errno != unix.EAGAIN
	}
}

func (s *socket) Read(p []byte) (int, error) {
	if s.polling {
		if pending, err := s.peek(); err != nil {
			return 0, err
		} else if !pending {
			// crypto/tls survives this error and no other.
			return 0, os.ErrDeadlineExceeded
		}
	}
	if s.raw == nil || len(p) == 0 {
		return s.Conn.Read(p)
	}
	s.in.bytes = p
	err := s.raw.Read(s.read)
	s.in.bytes = nil
	switch {
	case err != nil:
		return 0, err
	case s.in.errno != 0:
		return 0, os.NewSyscallError("read", s.in.errno)
	case s.in.n == 0:
		return 0, io.EOF
	}
	return s.in.n, nil
}

func (s *socket) Write(p []byte) (int, error) {
	if s.raw == nil {
		return s.Conn.Write(p)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	s.out = transfer{bytes: p}
	err := s.raw.Write(s.write)
	s.out.bytes = nil
	s.written.Add(int64(s.out.n))
	if err != nil || s.out.errno == 0 {
		return s.out.n, err
	}
	if s.out.errno == unix.ECONNRESET {
		s.wasReset.Store(true)
	}
	return s.out.n, os.NewSyscallError("write", s.out.errno)
}

// control runs f on the descriptor. It fails once the connection is closed on our side.
func (s *socket) control(f func(fd uintptr)) error {
	if s.raw == nil {
		return nil
	}
	return s.raw.Control(f)
}

// peek reports, without waiting, whether there is something to read or the connection has ended.
func (s *socket) peek() (pending bool, err error) {
	s.in.errno = unix.EAGAIN
	if err := s.control(s.look); err != nil {
		return false, err
	}
	switch {
	case s.in.errno == unix.EAGAIN:
		return false, nil
	case s.in.errno != 0:
		return false, s.in.errno
	case s.in.n == 0:
		return false, io.EOF
	}
	return true, nil
}

// unacknowledged is how many of the bytes written the peer has not acknowledged.
func (s *socket) unacknowledged() (n int64) {
	_ = s.control(func(fd uintptr) { n = sendQueue(int(fd)) })
	return n
}

// limitReadAhead stops the kernel from fetching megabytes on a slow reader's behalf. Anything less
// than a loopback segment would stall the transfer.
func (s *socket) limitReadAhead() {
	if tcp, ok := s.Conn.(interface{ SetReadBuffer(int) error }); ok {
		_ = tcp.SetReadBuffer(64 << 10)
	}
}
