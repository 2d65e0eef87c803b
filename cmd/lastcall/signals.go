package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoTime allows for one interrupt that comes twice, as from timeout(1), which signals the process and then its group.
const echoTime = 250 * time.Millisecond

// interruptible gives a context that the first signal ends. A second one ends the program.
func interruptible(parent context.Context) context.Context {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(parent)
	go func() {
		<-signals
		cancel()
		first := time.Now()
		// On a terminal the line of progress is in the way. A full pipe must not hold up the second signal.
		go fmt.Fprintln(os.Stderr, "\nStopping, and cleaning up. Interrupt again to leave that to the next run.")
		for second := range signals {
			if time.Since(first) > echoTime {
				os.Exit(128 + int(second.(syscall.Signal)))
			}
		}
	}()
	return ctx
}
