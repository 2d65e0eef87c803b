package agent

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Machine is what an agent's node allows. Zero means that it does not say.
type Machine struct {
	// Tracked is nf_conntrack_max, and Files how many the agent may have open.
	Tracked, Files int
}

func readMachine() Machine {
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files)
	return Machine{Tracked: readConntrack("max"), Files: int(min(files.Cur, 1<<30))}
}

func readConntrack(name string) int {
	text, _ := os.ReadFile("/proc/sys/net/netfilter/nf_conntrack_" + name)
	n, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return n
}
