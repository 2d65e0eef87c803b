package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Runs on one machine know of each other by locks on files, which the kernel drops however a run ends.

const lockInterval = 20 * time.Millisecond

func lockPath(name string) string {
	return filepath.Join(os.TempDir(), fmt.Sprintf("lastcall-%d-%s.lock", os.Getuid(), filepath.Base(name)))
}

func openLock(name string) (*os.File, error) {
	return os.OpenFile(lockPath(name), os.O_CREATE|os.O_RDWR|unix.O_NOFOLLOW, 0o600)
}

// tryLock gives unix.EWOULDBLOCK if another has the lock.
func tryLock(file *os.File, how int) error {
	return unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
}

// awaitLock holds a lock until the file is closed. It polls, as nothing would end a blocking call.
func awaitLock(ctx context.Context, name string, how int) (*os.File, error) {
	file, err := openLock(name)
	if err != nil {
		return nil, err
	}
	for err = tryLock(file, how); errors.Is(err, unix.EWOULDBLOCK); {
		if time.Sleep(lockInterval); ctx.Err() != nil {
			err = ctx.Err()
		} else {
			err = tryLock(file, how)
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// lock makes runs on this machine take turns.
func lock(name string) (unlock func(), err error) {
	file, err := awaitLock(context.Background(), name, unix.LOCK_EX)
	return func() { _ = file.Close() }, err
}
