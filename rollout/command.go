package rollout

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"lastcall/scenarios"
)

// commandTimeout is generous because a command may wait for its whole rollout.
const commandTimeout = 30 * time.Minute

// command runs the user's program, with a kubeconfig whose context is the run's cluster and namespace.
func (s *Stage) command(step scenarios.Step) (Disruption, error) {
	program := step.Command[0]
	return Disruption{Label: "a run of " + filepath.Base(program), Act: func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, commandTimeout)
		defer cancel()
		return s.Namespace.WithKubeconfig(func(kubeconfig string) error {
			command := exec.CommandContext(ctx, program, step.Command[1:]...)
			command.Dir, command.WaitDelay = s.Dir, 5*time.Second
			command.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig, "LASTCALL_NAMESPACE="+s.Namespace.Name,
				"HELM_NAMESPACE="+s.Namespace.Name, "HELM_KUBECONTEXT=")
			// A script's own children end with it.
			command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
			output, err := command.CombinedOutput()
			if err != nil {
				lines := strings.Split(strings.TrimSpace(string(output)), "\n")
				return fmt.Errorf("%s failed (%w): %s", program, err, strings.Join(lines[max(0, len(lines)-5):], "\n"))
			}
			return nil
		})
	}}, nil
}

// checkCommand looks for a program that is named without a path.
func checkCommand(step scenarios.Step) error {
	if strings.Contains(step.Command[0], "/") {
		return nil
	}
	_, err := exec.LookPath(step.Command[0])
	return err
}
