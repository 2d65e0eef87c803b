// Command lastcall proves whether a Kubernetes rollout loses requests.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"k8s.io/klog/v2"

	"lastcall/diagnose"
	"lastcall/report"
)

// The exit statuses.
const (
	exitPass         = 0
	exitFail         = 1
	exitError        = 2
	exitInconclusive = 3
)

func main() {
	// client-go logs what it then returns or retries.
	klog.SetLogger(logr.Discard())
	// A reader that has gone, as in `lastcall run | head`, must not stop the clean-up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	status := exitPass
	command, err := rootCommand(&status).ExecuteContextC(context.Background())
	if errors.Is(err, context.Canceled) && command.Context().Err() != nil {
		fmt.Fprintln(os.Stderr, report.Plain("lastcall: "+strings.ReplaceAll(err.Error(), context.Canceled.Error(), "interrupted")))
		if status != exitFail {
			status = exitInconclusive
		}
	} else if err != nil {
		fmt.Fprintln(os.Stderr, report.Plain("lastcall: "+err.Error()))
		status = graver(status, exitError)
	}
	os.Exit(status)
}

func rootCommand(status *int) *cobra.Command {
	root := &cobra.Command{
		Use:   "lastcall",
		Short: "Prove whether a Kubernetes rollout loses requests",
		Long: "lastcall deploys a service on a kind cluster, keeps requests running through a rollout, and says\n" +
			"which were lost, on which pod, and why.\n\n" +
			"Exit status: 0 pass, 1 fail, 2 bad usage or a harness error, 3 inconclusive.",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if filepath.Base(os.Args[0]) == "kubectl-lastcall" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl lastcall"}
	}
	root.AddCommand(lintCommand(status), initCommand(), reportCommand(status))
	// Only these have something to clean up. A signal ends the others at once.
	for _, command := range []*cobra.Command{runCommand(status), tuneCommand(status), clusterCommand()} {
		command.PersistentPreRun = func(chosen *cobra.Command, _ []string) { chosen.SetContext(interruptible(chosen.Context())) }
		root.AddCommand(command)
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func statusOf(verdict diagnose.Verdict) int {
	switch verdict {
	case diagnose.Pass:
		return exitPass
	case diagnose.Fail:
		return exitFail
	case diagnose.Inconclusive:
		return exitInconclusive
	}
	return exitError
}

// graver picks the status that says more against a release: a fail, then an error, then inconclusive.
func graver(a, b int) int {
	if a == exitPass || b == exitPass {
		return max(a, b)
	}
	return min(a, b)
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func inColour() bool {
	return isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""
}
