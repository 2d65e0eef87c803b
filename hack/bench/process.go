package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"time"
)

// What is measured gets one core, and the server another.
const measuredCore, serverCore = "0", "1"

func pinned(core string, command ...string) *exec.Cmd {
	return exec.Command("taskset", append([]string{"-c", core}, command...)...)
}

// finished is a program that has run. Its ProcessState has the rest of what it used.
type finished struct {
	*exec.Cmd
	output    []byte
	cpu, wall time.Duration
}

func finish(cmd *exec.Cmd) (finished, error) {
	var problems bytes.Buffer
	cmd.Stderr = &problems
	began := time.Now()
	output, err := cmd.Output()
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w: %s", cmd, err, bytes.TrimSpace(problems.Bytes()))
	}
	return finished{cmd, output, cpuTime(cmd), time.Since(began)}, nil
}

func cpuTime(ended *exec.Cmd) time.Duration {
	return ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()
}
