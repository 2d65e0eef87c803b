package loadgen

import (
	"context"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// newAlarm gives a pause that ends through the network poller. A Go timer would be up to a millisecond
// late, and would overtake answers that have come, so a busy sender would open ever more connections.
func newAlarm(ctx context.Context) (sleep func(time.Duration) bool) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return func(d time.Duration) bool { return pause(ctx, d) }
	}
	file := os.NewFile(uintptr(fd), "timerfd")
	context.AfterFunc(ctx, func() { _ = file.Close() })
	raw, _ := file.SyscallConn() // it fails only for a nil file
	var (
		setting unix.ItimerSpec
		set     bool
	)
	// Read calls this at once, and again when the timer has rung. Setting it anew clears the ring.
	wait := func(fd uintptr) (rung bool) {
		if set {
			return true
		}
		_, _, errno := unix.RawSyscall6(unix.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
		set = errno == 0
		return !set
	}
	return func(d time.Duration) bool {
		setting.Value, set = unix.NsecToTimespec(max(1, d.Nanoseconds())), false
		return raw.Read(wait) == nil && set || pause(ctx, d)
	}
}
