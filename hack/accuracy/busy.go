package main

import (
	"runtime"
	"sync/atomic"
)

// hogCores keeps a thread spinning for each core, until stop is called.
func hogCores() (stop func()) {
	var stopped atomic.Bool
	hogs := runtime.NumCPU()
	runtime.GOMAXPROCS(hogs + 1)
	for range hogs {
		go func() {
			for !stopped.Load() {
				continue
			}
		}()
	}
	return func() { stopped.Store(true) }
}
