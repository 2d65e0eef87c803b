package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"lastcall/helm"
	"lastcall/manifest"
	"lastcall/report"
	"lastcall/scenarios"
)

// schemaFile is hidden, so that it is not taken for a manifest where the two share a folder.
const schemaFile = ".lastcall.schema.json"

const starterScenario = `# yaml-language-server: $schema=` + schemaFile + `
# A scenario for lastcall run. Paths start from this file's folder.
%s
workload: %q
service: %q
port: %s

# The default load is GET /, which must keep the status that it has before the first step.
# Replace it with a short request that your users send.
# requests:
#   - name: short
#     path: /orders
#     budget: {lost: 0, p99: 500ms}

# The duration of your slowest request. The drain check holds a request for that long.
# long: 10s

steps:
  - restart
  # - delete: 1
  # - evict
  # - scale: 2

# The least grace period left when a pod exits, and the time to recover from a kill or an outage.
# budgets:
#   minMargin: 2s
#   recovery: 60s

# How long your load balancer takes to drop a pod.
# routingLag: 10s
`

func initCommand() *cobra.Command {
	var (
		from   scenarios.Flags
		choice manifest.Choice
		out    string
	)
	command := &cobra.Command{
		Use:     "init [-f] MANIFESTS ...",
		Short:   "Write a commented scenario for a service",
		Example: "  lastcall init -f k8s/\n  lastcall init -f k8s/ --workload orders --out scenarios/orders.yaml",
		RunE: func(command *cobra.Command, args []string) error {
			from.Manifests = slices.Concat(from.Manifests, args)
			input, err := inputOf(from, command.InOrStdin())
			if err != nil {
				return err
			}
			set, err := input.Read()
			if err != nil {
				return err
			}
			target, err := set.Select(choice)
			if err != nil {
				return err
			}
			if err := writeScenario(out, from, target); err != nil {
				return err
			}
			next := "lastcall run " + out
			if slices.Contains(from.Manifests, "-") {
				next += " -f " + strings.Join(from.Manifests, " -f ")
			}
			fmt.Fprintln(command.OutOrStdout(), report.Plain(fmt.Sprintf("Wrote %s for %s. Edit its requests, then: %s", out, target.Workload.Ref(), next)))
			return nil
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	inputFlags(flags, &from)
	flags.StringVarP(&out, "out", "o", "lastcall.yaml", "the `file` to write, which must not exist")
	flags.StringVar(&choice.Workload, "workload", "", "the workload under test, as `NAME` or KIND/NAME")
	flags.StringVar(&choice.Service, "service", "", "`name` of the Service to send through")
	flags.StringVar(&choice.Port, "port", "", "`name` or number of the Service's port")
	return command
}

func writeScenario(out string, from scenarios.Flags, target manifest.Target) error {
	manifests, err := inputKeys(filepath.Dir(out), from)
	if err != nil {
		return err
	}
	port := strconv.Itoa(int(target.Port.Port))
	if target.Port.Name != "" {
		port = strconv.Quote(target.Port.Name)
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(out, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; remove it, or name another file with --out", out)
	} else if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, starterScenario, manifests, target.Workload.Ref(), target.Service.GetName(), port)
	return cmp.Or(err, file.Close(), os.WriteFile(filepath.Join(filepath.Dir(out), schemaFile), scenarios.Schema(), 0o666))
}

// inputKeys writes the input flags as a scenario's keys, with paths as seen from its folder.
func inputKeys(dir string, from scenarios.Flags) (string, error) {
	var lines []string
	var errs []error
	relative := func(paths ...string) (seen []string) {
		for _, path := range paths {
			path, err := pathFrom(dir, path)
			seen, errs = append(seen, path), append(errs, err)
		}
		return seen
	}
	list := func(key string, items []string) {
		if len(items) > 0 {
			lines = append(lines, key+":")
		}
		for _, item := range items {
			lines = append(lines, "  - "+strconv.Quote(item))
		}
	}
	if slices.Contains(from.Manifests, "-") {
		lines = append(lines, "# The manifests came from standard input: pass them to each run with -f.")
	} else {
		list("manifests", relative(from.Manifests...))
	}
	list("kustomize", relative(from.Kustomize...))
	if from.Chart.Path != "" {
		lines = append(lines, "chart: "+strconv.Quote(relative(from.Chart.Path)[0]))
	}
	if from.Chart.Release != "" {
		lines = append(lines, "release: "+strconv.Quote(from.Chart.Release))
	}
	list("values", relative(from.Chart.Values...))
	plain := slices.DeleteFunc(slices.Clone(from.Chart.Set), helm.IsSecret)
	if len(plain) < len(from.Chart.Set) {
		lines = append(lines, "# Values that look secret are left out: pass them to each run with --set, or set them here as name=${VARIABLE}.")
	}
	for i := range plain {
		plain[i] = strings.ReplaceAll(plain[i], "${", "$${")
	}
	list("set", plain)
	return strings.Join(lines, "\n"), errors.Join(errs...)
}

func pathFrom(dir, path string) (string, error) {
	base, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	// A path on another Windows drive stays absolute.
	if relative, err := filepath.Rel(base, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path), nil
}
