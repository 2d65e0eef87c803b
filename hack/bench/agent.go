package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime/pprof"
	"strconv"
	"time"

	"lastcall/agent"
)

// agentCommand makes this program lastcall's sender, so that it can be profiled.
const agentCommand = "agent"

var profile = flag.String("profile", "", "file for a CPU profile of the last sender")

func serveAgent() error {
	if file, err := os.Create(*profile); err == nil && pprof.StartCPUProfile(file) == nil {
		defer pprof.StopCPUProfile()
	}
	return agent.Serve(agent.Sender, os.Stdin, os.Stdout, func(context.Context) bool { return true })
}

// sender is an agent on the measured core, linked by pipes in place of the Kubernetes API.
type sender struct {
	*agent.Link
	process *exec.Cmd
	hangUp  context.CancelFunc
}

func startSender() (*sender, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s := &sender{process: pinned(measuredCore, self, "-profile", *profile, agentCommand)}
	s.process.Stderr = os.Stderr
	stdin, _ := s.process.StdinPipe() // if either fails, so does the link
	stdout, _ := s.process.StdoutPipe()
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.hangUp = func() { cancel(); _ = stdin.Close() }
	began := time.Now()
	s.Link, err = agent.Connect(ctx, func(_ context.Context, in io.Reader, out io.Writer) error {
		go func() { _, _ = io.Copy(stdin, in) }()
		_, _ = io.Copy(out, stdout)
		return agent.ErrEnded
	}, func() time.Duration { return time.Since(began) })
	if err != nil {
		s.end()
	}
	return s, err
}

// end gives the CPU time that the agent used.
func (s *sender) end() time.Duration {
	s.hangUp()
	_ = s.process.Wait() // it has said why on its standard error
	return cpuTime(s.process)
}

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peak is the most bytes that the agent has had resident.
func (s *sender) peak() int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	if found := highWater.FindSubmatch(status); found != nil {
		kB, _ := strconv.Atoi(string(found[1]))
		return kB << 10
	}
	return 0
}
