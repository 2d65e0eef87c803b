package loadgen

import "time"

const (
	// All schedules wake on whole ticks, and send together what has come due: waking costs more than sending.
	tick = time.Millisecond
	// At a rate that would fill a batch sooner, ticks are shorter, so that few connections are in use.
	batch = 16
	// After a stall, a tick sends at most twice its share and this many more. The whole backlog at once
	// would need a connection for each request.
	catchUp = 32
	// skipNone is the backlog of a schedule of requests.
	skipNone = 1000 * time.Hour
)

// pace calls fire at each moment of an open-loop schedule, late if it must. It skips only those
// that are more than backlog ago.
func (l *Load) pace(rate func() float64, backlog time.Duration, fire func(due time.Duration)) {
	sleep := newAlarm(l.ctx)
	for due := l.now(); l.ctx.Err() == nil; {
		now, gap := l.now(), time.Duration(float64(time.Second)/rate())
		step := batch * min(gap, tick/batch)
		due = max(due, now-backlog)
		for n := catchUp + 2*step/gap; n > 0 && due <= now; n-- {
			fire(due)
			due += gap
		}
		if !sleep(max(due, now).Truncate(step) + step - l.now()) {
			return
		}
	}
}
