package lint

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

func shellAsPID1(_ *workload, c container) *fault {
	words := slices.Concat(c.Command, c.Args)
	shell, i := inlineScript(words)
	if i < 0 {
		return nil
	}
	fate := fateOf(shell, words[i])
	if fate == harmless {
		return nil
	}
	f := &fault{
		path:    fmt.Sprintf("%s.command[%d]", c.path, i),
		message: fmt.Sprintf("Container %q runs %s -c without exec, so the shell can stay as PID 1 and keep SIGTERM from the app.", c.Name, shell),
		fix:     "Put exec before the last command, or run the program with no shell.",
	}
	if i >= len(c.Command) {
		f.path = fmt.Sprintf("%s.args[%d]", c.path, i-len(c.Command))
	}
	if fate == stays {
		f.message = fmt.Sprintf("The script of container %q ends in a pipeline, a loop or a wait, so %s stays as PID 1 and keeps SIGTERM from the app.", c.Name, shell)
		f.fix = "End the script with exec and the program alone, or trap TERM and pass it on."
		// An image's entrypoint may signal the whole process group, and a hook may stop the app itself.
		f.certain = len(c.Command) > 0 && onlySleeps(c)
	}
	return f
}

var sleepAlone = regexp.MustCompile(`^(\S*sh -c )?\S*sleep [\d.]+s?$`)

func onlySleeps(c container) bool {
	return c.hook == nil || c.hook.Sleep != nil || c.hook.Exec != nil && sleepAlone.MatchString(strings.Join(c.hook.Exec.Command, " "))
}

// inlineScript returns a command's shell and the index of the script that -c gives it, or else -1.
func inlineScript(words []string) (shell string, index int) {
	i := 0
	if len(words) > 1 && slices.Contains([]string{"env", "busybox"}, path.Base(words[0])) {
		i++
	}
	if i == len(words) || !slices.Contains([]string{"sh", "dash", "ash", "bash", "ksh", "zsh"}, path.Base(words[i])) {
		return "", -1
	}
	shell, inline := path.Base(words[i]), false
	for i++; i < len(words) && strings.HasPrefix(words[i], "-"); i++ {
		if option := words[i]; !strings.HasPrefix(option, "--") {
			inline = inline || strings.Contains(option, "c")
			i += strings.Count(option, "o") // as in -o pipefail
		}
	}
	if !inline || i >= len(words) {
		return "", -1
	}
	return shell, i
}

// fate is what becomes of the shell that runs a script.
type fate int

const (
	// harmless is a shell that the app replaces, or that handles the signal.
	harmless fate = iota
	// mayStay depends on the shell's make and version, or on text that the manifest does not hold.
	mayStay
	stays
)

var (
	// opaque is text in which operators mean nothing: escapes, quotes, substitutions and comments.
	opaque     = regexp.MustCompile(`(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[$<>]\((?:[^()]|\([^()]*\))*\)|` + "`[^`]*`" + `|(?:^|[ \t\n])#[^\n]*`)
	pipeAtEnd  = regexp.MustCompile(`\|\s+`)
	separators = regexp.MustCompile(`&&|\|\||[;\n]|&(?:\s|$)`)
	// An exec with only redirections replaces nothing, and one in a pipeline only a subshell.
	execs     = regexp.MustCompile(`^(?:(?:then|else|do|eval|\{|\S+\)|\w+=\S*)\s+)*exec\s+(?:[^\s\d<>&|]|\d+[^\d<>])[^|]*$`)
	trapsStop = regexp.MustCompile(`\btrap\s.*\b(?:SIG)?(?:TERM|QUIT|INT|15)\b`)
	holds     = regexp.MustCompile(`\||^(?:wait|done)\b`)
	unseen    = regexp.MustCompile(`^(?:\.|source|eval|trap)\s`)
)

func fateOf(shell, script string) fate {
	commands := commandsOf(script)
	has := func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(commands, pattern.MatchString) }
	switch {
	case len(commands) == 0, has(execs), has(trapsStop):
		return harmless
	case holds.MatchString(commands[len(commands)-1]) && !has(unseen):
		return stays
	case len(commands) == 1 && !strings.ContainsAny(commands[0], "<>(") && shell != "sh" && shell != "dash":
		// Most shells exec a lone simple command by themselves. Debian's dash, which is its sh, does not.
		return harmless
	}
	return mayStay
}

// commandsOf splits a script into its pipelines, with a plain word in place of opaque text.
func commandsOf(script string) (commands []string) {
	script = opaque.ReplaceAllStringFunc(script, func(text string) string {
		if text == "\\\n" || strings.HasPrefix(strings.TrimSpace(text), "#") {
			return " "
		}
		return "_"
	})
	for _, command := range separators.Split(pipeAtEnd.ReplaceAllString(script, "|"), -1) {
		if command = strings.TrimSpace(command); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}
