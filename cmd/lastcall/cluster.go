package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lastcall/agent/image"
	"lastcall/cluster"
	"lastcall/report"
)

const maxWorkers = 16

func clusterCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "cluster", Short: "Make or delete the kind cluster that runs share", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("say `cluster up` or `cluster down`") },
	}
	command.AddCommand(upCommand(), downCommand(), agentImageCommand())
	return command
}

func nameFlag(flags *pflag.FlagSet, name *string) {
	flags.StringVar(name, "cluster", "lastcall", "`name` of the kind cluster")
}

func kindFlags(flags *pflag.FlagSet, options *cluster.Options) {
	nameFlag(flags, &options.Name)
	flags.StringVar(&options.NodeImage, "node-image", os.Getenv("LASTCALL_NODE_IMAGE"), "kind node `image`; LASTCALL_NODE_IMAGE sets it too")
	flags.StringVar(&options.Config, "kind-config", "", "kind configuration `file`, in place of the built-in one")
}

func upCommand() *cobra.Command {
	options := cluster.Options{Keep: true}
	command := &cobra.Command{
		Use: "up", Short: "Make the kind cluster, if it does not exist", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Workers < 0 || options.Workers > maxWorkers {
				return fmt.Errorf("--workers must be from 0 to %d", maxWorkers)
			}
			c, err := cluster.Open(command.Context(), options, report.NewProgress(os.Stderr, false).Say)
			if err != nil {
				return err
			}
			if options.Workers > 0 && len(c.Nodes) != options.Workers+1 {
				return fmt.Errorf("the kind cluster %s exists with %d workers: delete it first with `lastcall cluster down`", options.Name, len(c.Nodes)-1)
			}
			if _, err := c.LoadAgent(command.Context()); err != nil {
				return err
			}
			if err := c.AwaitDNS(command.Context()); err != nil {
				return err
			}
			fmt.Printf("The kind cluster %s is up, with Kubernetes %s.\n", options.Name, c.Version)
			return nil
		},
	}
	kindFlags(command.Flags(), &options)
	command.Flags().IntVar(&options.Workers, "workers", 0, "make `N` worker nodes; a drain step needs 2")
	command.MarkFlagsMutuallyExclusive("workers", "kind-config")
	return command
}

func downCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use: "down", Short: "Delete the kind cluster", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			existed, err := cluster.Down(command.Context(), name)
			if err != nil {
				return err
			}
			if existed {
				fmt.Printf("Deleted the kind cluster %s.\n", name)
			} else {
				fmt.Printf("There is no kind cluster %s.\n", name)
			}
			return nil
		},
	}
	nameFlag(command.Flags(), &name)
	return command
}

func agentImageCommand() *cobra.Command {
	var (
		arch string
		push bool
	)
	command := &cobra.Command{
		Use: "agent-image FILE|--push REPOSITORY", Short: "Save or push the agent's image, for a cluster that is not kind", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if push {
				name, err := image.Push(command.Context(), args[0], arch)
				if err == nil {
					fmt.Println(name)
				}
				return err
			}
			agent, err := image.New(command.Context(), arch)
			if err != nil {
				return err
			}
			file, err := os.OpenFile(args[0], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if err != nil {
				return err
			}
			if err := errors.Join(agent.Save(file), file.Close()); err != nil {
				return err
			}
			fmt.Printf("Saved %s. Load, tag and push it, and give that name to --agent-image.\n", agent.Name)
			return nil
		},
	}
	command.Flags().BoolVar(&push, "push", false, "push it with your Docker login, and print the name to give to --agent-image")
	command.Flags().StringVar(&arch, "arch", runtime.GOARCH, "the nodes' `architecture`: amd64 or arm64")
	return command
}
