package protocol

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func receive(fd uintptr, p []byte, flags int) (int, syscall.Errno) {
	return move(unix.SYS_RECVFROM, fd, p, flags)
}

func transmit(fd uintptr, p []byte) (int, syscall.Errno) {
	return move(unix.SYS_SENDTO, fd, p, unix.MSG_NOSIGNAL)
}

// move never waits, so it need not tell the Go runtime, which would wake its monitor thread each time.
func move(call, fd uintptr, p []byte, flags int) (int, syscall.Errno) {
	for {
		n, _, errno := unix.RawSyscall6(call, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)), uintptr(flags|unix.MSG_DONTWAIT), 0, 0)
		if errno == 0 {
			return int(n), 0
		} else if errno != unix.EINTR {
			return 0, errno
		}
	}
}

// sendQueue comes from sequence numbers, so it outlasts a reset, which clears TCP_INFO's count of segments.
func sendQueue(fd int) int64 {
	n, err := unix.IoctlGetInt(fd, unix.SIOCOUTQ)
	if err != nil {
		return 0
	}
	return int64(n)
}
