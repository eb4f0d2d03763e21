package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"squiggle/internal/host/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show the main job on a scratch project, with no host or account",
		Args:  atMost(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so that it cleans up even if the reader closes the pipe
			return demo.Run(cmd.Context(), cmd.OutOrStdout())
		},
	}
}
