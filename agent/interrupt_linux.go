package agent

import (
	"errors"
	"os"
	"syscall"
)

// interruptPod does to the pod's other processes what Ctrl-C does to a terminal's.
func interruptPod() error {
	// Anywhere but in a pod, this would reach all of the user's processes.
	if os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return errors.New("not in a pod")
	}
	return syscall.Kill(-1, syscall.SIGINT)
}
