package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"squiggle/mcpserver"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve the edit, search and check tools over MCP on standard input and output",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if isTerminal(os.Stdin) {
				fmt.Fprintln(cmd.ErrOrStderr(), "note: this waits for an MCP client; Ctrl-C ends it; `squiggle install` has hosts start it")
			}
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			go whenOrphaned(os.Getppid(), stop)
			return mcpserver.Serve(ctx, os.Stdin, os.Stdout)
		},
	}
}

// whenOrphaned calls stop once the parent is gone. A host that was killed may never close the server's input.
func whenOrphaned(parent int, stop func()) {
	for os.Getppid() == parent {
		time.Sleep(time.Second)
	}
	stop()
}
