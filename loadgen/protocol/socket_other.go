//go:build !linux

package protocol

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

func receive(fd uintptr, p []byte, flags int) (int, syscall.Errno) {
	n, _, err := unix.Recvfrom(int(fd), p, flags)
	errno, _ := errors.AsType[syscall.Errno](err)
	return max(0, n), errno
}

func transmit(fd uintptr, p []byte) (int, syscall.Errno) {
	n, err := unix.Write(int(fd), p)
	errno, _ := errors.AsType[syscall.Errno](err)
	return max(0, n), errno
}

// sendQueue is not known here. Load is only ever sent from Linux.
func sendQueue(int) int64 {
	return 0
}
