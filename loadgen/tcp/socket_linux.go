package tcp

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socket is a descriptor that does not block, so its calls need not tell the Go runtime.
type socket uintptr

// connect begins the handshake. Called again, it says how that has gone.
func (s socket) connect(to netip.AddrPort) (pending bool, err error) {
	err = s.callWith(unix.SYS_CONNECT, to)
	if errors.Is(err, unix.EINPROGRESS) || errors.Is(err, unix.EALREADY) {
		return true, nil
	}
	return false, err
}

// callWith makes a call that takes an address.
func (s socket) callWith(call uintptr, address netip.AddrPort) error {
	// This is a sockaddr_in6, or starts with a sockaddr_in.
	var raw [unix.SizeofSockaddrInet6]byte
	family, offset := uint16(unix.AF_INET6), 8
	if address.Addr().Is4() {
		family, offset = unix.AF_INET, 4
	}
	binary.NativeEndian.PutUint16(raw[:], family)
	binary.BigEndian.PutUint16(raw[2:], address.Port())
	copy(raw[offset:], address.Addr().AsSlice())
	if _, _, errno := unix.RawSyscall(call, uintptr(s), uintptr(unsafe.Pointer(&raw)), uintptr(len(raw))); errno != 0 {
		return errno
	}
	return nil
}

// set ignores errors: without any of our options a connection still tells the truth, at more cost.
func (s socket) set(level, option uintptr, values ...int32) {
	_, _, _ = unix.RawSyscall6(unix.SYS_SETSOCKOPT, uintptr(s), level, option, uintptr(unsafe.Pointer(&values[0])), uintptr(4*len(values)), 0)
}

func (s socket) linger(seconds int) {
	s.set(unix.SOL_SOCKET, unix.SO_LINGER, 1, int32(seconds))
}

func (s socket) close() {
	_, _, _ = unix.RawSyscall(unix.SYS_CLOSE, uintptr(s), 0, 0)
}
