//go:build !linux

package loadgen

import (
	"context"
	"time"
)

func newAlarm(ctx context.Context) (sleep func(time.Duration) bool) {
	return func(d time.Duration) bool { return pause(ctx, d) }
}
