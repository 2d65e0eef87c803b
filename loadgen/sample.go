package loadgen

import (
	"fmt"
	"os"
	"time"

	"lastcall/timeline"
)

const (
	sampleSpan    = 250 * time.Millisecond
	sampleTick    = 10 * time.Millisecond
	shortestFault = 20 * time.Millisecond
)

// sampleMachine records how busy the machine is, and how late the sender is woken.
func (l *Load) sampleMachine() {
	idle, total := cpuTicks()
	for {
		sample := timeline.Sample{From: l.now()}
		for sample.To = sample.From; sample.To-sample.From < sampleSpan; {
			if !pause(l.ctx, sampleTick) {
				return
			}
			now := l.now()
			late := now - sample.To - sampleTick
			sample.Late, sample.To = max(sample.Late, late), now
			sample.Blind += max(0, denseInterval+late-shortestFault)
		}
		idleBefore, totalBefore := idle, total
		if idle, total = cpuTicks(); total > totalBefore {
			sample.Busy = 1 - float64(idle-idleBefore)/float64(total-totalBefore)
		}
		l.emit(timeline.Record{Sample: &sample})
	}
}

// cpuTicks gives zeros where the kernel does not say.
func cpuTicks() (idle, total int64) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, 0
	}
	var user, nice, system, ioWait, irq, softIRQ, stolen int64
	_, _ = fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &ioWait, &irq, &softIRQ, &stolen)
	return idle + ioWait, user + nice + system + idle + ioWait + irq + softIRQ + stolen
}
