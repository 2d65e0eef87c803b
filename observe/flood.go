package observe

import (
	"fmt"
	"io"
	"time"
)

// By default the kubelet looks at a log every 10 s, and rotates it if it has 10 MiB. A log that fills
// a file each time can be rotated twice under its reader, who is not told of the lines between.
const (
	floodBytes, floodTime = 10 << 20, 10 * time.Second
	floodPause            = 500 * time.Millisecond
)

var errFlood = fmt.Errorf("it grew by more than %d MiB in %s, so lines may have been missed: log less", floodBytes>>20, floodTime)

// allowance gives errFlood once it has read as much as is left.
type allowance struct {
	log  io.Reader
	left int
}

func (a *allowance) Read(to []byte) (int, error) {
	if a.left <= 0 {
		return 0, errFlood
	}
	n, err := a.log.Read(to)
	a.left -= n
	return n, err
}
