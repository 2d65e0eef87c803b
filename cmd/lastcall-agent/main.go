// Command lastcall-agent runs in a pod. The lastcall command starts it, and speaks to it over its
// standard input and output.
package main

import (
	"fmt"
	"os"

	"lastcall/agent"
	"lastcall/agent/canary"
)

func main() {
	if code, ok := canary.Main(os.Args[1:]); ok {
		os.Exit(code)
	}
	if err := agent.Serve(agent.Role(os.Args[len(os.Args)-1]), os.Stdin, os.Stdout, agent.APIServerUp); err != nil {
		fmt.Fprintln(os.Stderr, "lastcall-agent:", err)
		os.Exit(1)
	}
}
